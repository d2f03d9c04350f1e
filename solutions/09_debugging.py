# %% [markdown]
r"""
# Lesson 09: The clinic

A broken learner seldom crashes. It runs, prints its episodes, and learns badly, and so does a sound
learner with an unlucky seed. Outside this course there will be no `check` to tell you which you
have. So in this lesson you diagnose agents as a doctor would, from their signs. Each has one fault
of a kind that people really make.

**By the end you can:**

- work out what a healthy table must look like;
- trace a symptom to the part that causes it;
- confirm a fault on a tiny input, and mend it.
"""

# %% setup=true
import math
from collections.abc import Sequence

import numpy as np

from qpole import Recipe, check, explain, hint, pictures
from qpole.reference import td_target

# %% [markdown]
r"""
## Vital signs

A poor learning curve tells you that something is wrong, but not what. For that you need signs that
each watch one part, and that you can predict *before* you look.

| Sign | Watches | In health |
| --- | --- | --- |
| Rows that training changed | the state index | more than the 67 of lesson 02's random play, and far fewer than 1,296 |
| Lowest and highest value | the target | no lower than −1, and no higher than about 2 |
| Gap between a row's two values | the update | clearly above zero, since a preference *is* a gap |
| Late actions that are not greedy | exploration | about $\varepsilon / 2$ |

Take the second. An episode pays one reward of ±1, and the table starts in $[0, 1)$. An update blends
a value with $r + \gamma \max Q$, so nothing can sink below −1. Only the time limit can lift the
highest value above 1, because there the +1 comes on top of the next state's value. That is one step
in 200, so it does not get far.

Now the fourth. In episode 249, $\varepsilon = 0.5 / 250 = 0.002$. Half of the random picks land on
the best action anyway, so about 0.1% of actions should stray from it.

The first sign needs an instrument. Below, two of the three rows have changed:

$$\begin{pmatrix} 1 & 2 \\ 3 & 4 \\ 5 & 6 \end{pmatrix} \longrightarrow \begin{pmatrix} 1 & 2 \\ \mathbf{4} & \mathbf{3} \\ 5 & \mathbf{0} \end{pmatrix}$$

### Exercise: `changed_rows`

`before` and `after` are two-dimensional arrays of the same shape. Return the number of rows in which
any cell differs, by however little. Leave both arrays as they are.
"""

# %% exercise="changed_rows" points=2

# %% [markdown] why="changed_rows"
r"""
**Why it works.** `!=` compares cell by cell. `any(axis=1)` then looks across the actions, leaving one
truth value per row, and the sum counts the true ones. Exact comparison is right for once: a cell
that was never updated is the very same number, with no rounding to allow for.
"""

# %% [markdown]
r"""
## Four patients

Here is a healthy agent, and patients A to D. Each trains for 250 episodes from the same seed.
"""

# %%
from qpole.clinic import admit, train_with


def examine(patients):
    print("            rows changed   lowest   highest   mean gap   not greedy")
    for name, patient in patients.items():
        rows = changed_rows(patient.before, patient.after)
        used = patient.used_rows()
        gap = np.abs(used[:, 0] - used[:, 1]).mean()
        signs = f"{used.min():8.2f} {used.max():9.2f} {gap:10.2f} {patient.strayed:12.1%}"
        print(f"{name:12}{rows:12} {signs}")
    pictures.patient_charts(patients)


examine({"healthy": train_with()} | {letter: admit(letter) for letter in "ABCD"})

# %% [markdown]
r"""
A and C have much the same curve, and quite different signs. There are six suspects:

| Suspect | The fault |
| --- | --- |
| `"digits summed"` | `state_index` adds up the four bin numbers, with no weights |
| `"whole row written"` | the update gives the new value to both actions |
| `"update never called"` | the loop skips the learning |
| `"gamma added, not multiplied"` | the target is $r + \gamma + \max Q$ |
| `"epsilon never decays"` | ε stays at 0.5 |
| `"fall never punished"` | a fall earns 0 |

For each suspect, ask which sign it would move, and *to what number*.

### Exercise: `my_diagnosis`

Set `my_diagnosis` to a dictionary with the keys `"A"`, `"B"`, `"C"` and `"D"`. Each value is one
suspect's name, as spelled above. Two suspects are innocent.
"""

# %% exercise="my_diagnosis" points=2

# %% [markdown] why="my_diagnosis"
r"""
**Why these.** A strays on about a quarter of its actions, which is $\varepsilon / 2$ for ε = 0.5.
B has changed only 7 rows, and four digits from 0 to 5 can add
up to just 21 different totals. C has values far above 1, so something is added at every step. D has
no gap at all, so it cannot prefer either action. Every patient has values near −1, so updates
happen and falls are punished.
"""

# %% [markdown]
r"""
## Three to mend

The next three patients come with their code. Signs point to a part; a **tiny input** then proves the
fault, because you can work out the right answer in your head. For each patient, read the code, run
the tiny input, and then write a sound version.

### Patient E

This agent acts greedily and its values are in range, yet it does no better than a coin. The tiny
input is lesson 03's worked example, whose answer was 4.
"""

# %% broken="update_q_table.future-from-current-state" called="broken_update"

# %%
tiny = np.array([[2.0, 3.0], [4.0, 10.0]])
broken_update(tiny, 0, 0, 1.0, 1, False, 0.25, 0.9)
print("The cell should be 4, and is", tiny[0, 0])

# %% [markdown]
r"""
### Exercise: `mended_update`

Copy the body of `broken_update`, and mend it. It must move `q_table[state, action]`, in place, the
fraction `eta` of the way to the Q-learning target. That target is the reward, plus `gamma` times the
next state's best value unless `terminated`.
"""

# %% exercise="mended_update" points=2

# %% [markdown] why="mended_update"
r"""
**What was wrong.** The broken code looked ahead in `q_table[state]`, and never used `next_state` at
all. So the news of a fall stayed in the row where it happened, and could not flow back to the
actions that caused it. An argument that is never used is always worth a second look. Writing
`q_table[next_state].max()` is the whole mend; the answer above is lesson 03's, which does the same.
"""

# %%
examine(
    {
        "E": train_with(update_q_table=broken_update),
        "mended": train_with(update_q_table=mended_update),
    }
)

# %% [markdown]
r"""
### Patient F

This one also does no better than a coin. Its tiny input has ε = 0, so it should pick action 1 every
time.
"""

# %% broken="decide_action.comparison-reversed" called="broken_choice"

# %%
rng = np.random.default_rng(0)
print([broken_choice(np.array([1.0, 3.0]), 0.0, rng) for _ in range(12)])

# %% [markdown]
r"""
### Exercise: `mended_choice`

Copy the body of `broken_choice`, and mend it. With probability `epsilon` it must return any action,
each equally likely, and otherwise one of the highest value. All randomness comes from `rng`.
"""

# %% exercise="mended_choice" points=2

# %% [markdown] why="mended_choice"
r"""
**What was wrong.** The two outcomes were swapped, so the agent was *greedy* with probability ε. In
episode 0, where ε is 0.5, the two versions behave alike. After that the broken one grows more random
as it learns, until half of its actions stray from the best. Swapping `best` and `anything` in the
last line is the whole mend; the answer above is lesson 04's.
"""

# %%
examine(
    {
        "F": train_with(decide_action=broken_choice),
        "mended": train_with(decide_action=mended_choice),
    }
)

# %% [markdown]
r"""
### Patient G

This patient seems to be in perfect health. Its owner has trained it many times, with no trouble.

**Predict.** Read its code. Which recipes would bring the fault out?
"""

# %% broken="state_index.own-size-as-weight" called="broken_index"


# %%
def count_rows(index):
    for sizes in [(6, 6, 6, 6), (8, 8, 2, 2)]:
        rows = {index(list(digits), sizes) for digits in np.ndindex(sizes)}
        print(f"sizes {sizes}: {np.prod(sizes)} states get {len(rows)} different rows")


count_rows(broken_index)

# %% [markdown]
r"""
### Exercise: `mended_index`

Copy the body of `broken_index`, and mend it. The first digit has weight 1, and each later digit's
weight is the product of all the sizes before it. There may be any number of digits.
"""

# %% exercise="mended_index" points=2

# %% [markdown] why="mended_index"
r"""
**What was wrong.** The broken weight was a digit's own size, raised to its position. When all the
sizes are equal, that happens to be the product of the sizes before it. When they differ, states
collide, or run off the end of the table. The weight `math.prod(sizes[:place])` is the whole mend;
the answer above is lesson 02's, which builds the same product as it goes.
"""

# %%
count_rows(mended_index)
uneven = Recipe(num_bins=(8, 8, 2, 2))
examine(
    {
        "G": train_with(uneven, state_index=broken_index),
        "mended": train_with(uneven, state_index=mended_index),
    }
)

# %% [markdown]
r"""
### Question: faults that hide

G's fault was invisible because the default sizes are all equal.

1. The default η is 0.5. Describe a wrong update that this hides, and give a tiny input, with numbers,
   that would expose it.
2. State a general rule for choosing the inputs of a test.
"""

# %% [markdown] question="hiding" points=3
r"""
1. Swapping the weights of the blend, so that the new value is η × old + (1 − η) × target. At
   η = 0.5 the two weights are equal. With an old value of 2, a terminated step with reward 10, and
   η = 0.25, the right result is 4 and the wrong one is 8.
2. Avoid values that make different formulas agree: equal sizes, 0, 1 and one half. Make every input
   different from the others, and small enough to work out by hand.

*Marking guide: 1 point for a fault that η = 0.5 really hides (swapped weights, or a fixed 0.5).
1 point for numbers on which right and wrong differ. 1 point for avoiding special or equal values.*
"""

# %% [markdown]
r"""
### Question: a curve is not enough

Patients E and F have almost the same learning curve. Which sign tells them apart? And why would one
good learning curve not prove that an agent's code is right?
"""

# %% [markdown] question="curves" points=2
r"""
The share of actions that are not greedy: about half for F, and almost none for E. A good curve shows
only that the code works for that recipe and that seed. G learns perfectly well on the default
recipe and is still wrong, and a lucky seed can flatter a weak agent.

*Marking guide: 1 point for the sign. 1 point for a fault that the settings hide, or for luck.*
"""

# %% [markdown]
r"""
## Recap

- Work out what the table *must* look like, and then look. Each sign watches one part.
- Prove a fault on an input small enough to do by hand.
- Symmetric settings hide faults, so test with lopsided ones.

You can now build, measure and mend a learner. In [lesson 10](10_capstone.ipynb), you beat the book.
"""
