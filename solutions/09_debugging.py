# %% [markdown]
r"""
# Lesson 09: The clinic

A broken learner does not always crash. It may run, print its episodes, and learn badly. So does a
correct learner with an unlucky seed. Outside this course there will be no `check` to tell you which you
have. So in this lesson you diagnose agents as a doctor would, from their signs. Each has one fault
of a kind that people really make.

**By the end you can:**

- work out what a healthy table must look like;
- trace a symptom to the part that causes it;
- confirm a fault on a tiny input, and fix it.
"""

# %% setup=true
import math
from collections.abc import Sequence

import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import td_target

# %% [markdown]
r"""
## Signs of health

A poor learning curve tells you that something is wrong, but not what. For that you need signs that
watch single parts, and that you can predict *before* you look.
"""

# %%
pictures.parts_and_signs()

# %% [markdown]
r"""
| Sign | Watches | In a healthy agent |
| --- | --- | --- |
| Rows for random play | how an observation becomes a row: the bins and the state index | about 60 to 70, as in lesson 02 |
| Late actions that are not greedy | the choice of action | about $\varepsilon / 2$ |
| Lowest and highest value | the reward and the target | from near −1 to about 1, or up to about 2 (see below) |
| Gap between a row's two values | the update | about 0.3. A random table has this gap too, so only a very different one tells you something |
| Rows that training changed | everything | about 100 to 250, of the 1,296 |

The last three signs can also be moved by other parts, because an agent that falls early learns
different values. So look for a number that a healthy part could *not* produce, and not
just for an unusual one.

**Rows for random play.** We record 200 random episodes once, and count the different rows that an
agent's index gives to them. Learning has no part in it, so a fault in the choice, the reward or the
update cannot move this sign.

**Actions that are not greedy.** In episode 249, $\varepsilon = 0.5 / 250 = 0.002$. Half of the random
picks are the best action anyway, so about 0.1% of actions should differ from it.

**The values.** An episode pays one reward of ±1, so every true value is from −1 to 1. The table starts
in that range, and an update blends a value with $r + \gamma \max Q$, so nothing can sink below −1. A
value above 1 is always *wrong* as an estimate. Our recipe still produces some, through the oddity of
lesson 06: at the time limit, it pays +1 and also bootstraps. That is one step in 200, so it seldom
lifts a value beyond 2. Anything far higher needs another cause.
"""

# %% ask="stray-share"

# %% ask="runaway-value"

# %% [markdown]
r"""
**Rows that training changed.** This is a general sign, like a fever. A broken index lowers it. But so
does any fault that makes the pole fall early, because the agent then reaches few rows. You will write
the function that measures it. Below, two of the three rows have changed:

$$\begin{pmatrix} 1 & 2 \\ 3 & 4 \\ 5 & 6 \end{pmatrix} \longrightarrow \begin{pmatrix} 1 & 2 \\ \mathbf{4} & \mathbf{3} \\ 5 & \mathbf{0} \end{pmatrix}$$

### Exercise: `changed_rows`

`before` and `after` are two-dimensional arrays of the same shape. Return the number of rows in which
any cell differs, by however little. Leave both arrays as they are.
"""

# %% exercise="changed_rows" points=2

# %% [markdown] why="changed_rows"
r"""
**Why it works.** `!=` compares cell by cell. `any(axis=1)` then looks across the actions, leaving one
truth value per row, and the sum counts the true ones. Exact comparison is right here: a cell
that was never updated is the very same number, with no rounding to allow for.
"""

# %% [markdown]
r"""
## Four patients

First see how much healthy agents differ, so that you do not mistake luck for a fault. The lowest
value, the highest value and the gap use only the rows that training changed. "Not greedy" counts the
last 1,000 actions. Here are three seeds. Every agent in this lesson trains for 250 episodes.
"""

# %%
from qpole.clinic import admit, train_with


def examine(patients):
    print("         random rows   not greedy   lowest   highest   mean gap   rows changed")
    for name, patient in patients.items():
        rows = int(changed_rows(patient.before, patient.after))
        used = patient.used_rows()
        gap = np.abs(used[:, 0] - used[:, 1]).mean()
        values = f"{used.min():8.2f} {used.max():9.2f} {gap:10.2f}"
        print(f"{name:10}{patient.random_rows:10} {patient.strayed:12.1%} {values} {rows:14}")
    pictures.patient_charts(patients)


examine({f"healthy {seed}": train_with(seed=seed) for seed in range(3)})

# %% [markdown]
r"""
Now patients A to D. Each has one fault. To see one on another seed, use `admit(letter, seed)`.
"""

# %% shown_with="curves"
examine({letter: admit(letter) for letter in "ABCD"})

# %% [markdown]
r"""
All four curves end low, and the curves do not say why. There are six suspects:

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
suspect's name, as spelled above. Two of the suspects are not used.
"""

# %% exercise="my_diagnosis" points=2

# %% [markdown] why="my_diagnosis"
r"""
**Why these.** A leaves the best action about a quarter of the time, which is $\varepsilon / 2$ for
ε = 0.5. B's index gives random play only a few rows: four digits from 0 to 5 can add up to just 21
different totals. C has values far above 1, so something is added at every step. D has no gap at all,
so it cannot prefer either action. D has also changed few rows, but its index is healthy: it always
pushes one way, and falls at once. A, B and D have values near −1, so their updates happen and their falls
are punished. C's lowest value is near 0, as it would be if falls were never punished. But that fault
could not lift a value far above 1.
"""

# %% [markdown]
r"""
## Three to fix

The next three patients come with their code. Signs point to a part; a **tiny input** then proves the
fault, because you can work out the right answer in your head. For each patient, read the code, run
the tiny input, and then write a correct version. (The exercises' names say "mended", which means
fixed.)

### Patient E

This agent acts greedily and its values are in range, yet it learns almost nothing. In the tiny input,
state 0's row is $[2, 3]$ and state 1's is $[4, 10]$. Action 0 in state 0 earns 1, and leads to state
1. With η = 0.25 and γ = 0.9, the target is
$1 + 0.9 \times 10 = 10$, the TD error is $10 - 2 = 8$, and the cell should become 4.
"""

# %% broken="update_q_table.future-from-current-state" called="broken_update"

# %%
tiny = np.array([[2.0, 3.0], [4.0, 10.0]])
broken_update(tiny, 0, 0, 1.0, 1, False, 0.25, 0.9)
print("The cell should be 4, and is", tiny[0, 0])

# %% [markdown]
r"""
### Exercise: `mended_update`

Copy the body of `broken_update`, and fix it. It must move `q_table[state, action]`, in place, the
fraction `eta` of the way to the Q-learning target. That target is the reward, plus `gamma` times the
next state's best value unless `terminated`.
"""

# %% exercise="mended_update" points=2

# %% [markdown] why="mended_update"
r"""
**What was wrong.** The broken code bootstrapped from `q_table[state]`, and never used `next_state` at
all. So the −1 of a fall stayed in the row where it happened, and could not flow back to the
actions that caused it. An argument that is never used is a warning sign. Writing
`q_table[next_state].max()` is the whole fix; the answer above is lesson 03's, which does the same.
"""

# %%
examine(
    {
        "E": train_with(update_q_table=broken_update),
        "fixed": train_with(update_q_table=mended_update),
    }
)

# %% [markdown]
r"""
### Patient F

This one also learns almost nothing. Its tiny input has ε = 0, so it should pick action 1 every
time.
"""

# %% broken="decide_action.comparison-reversed" called="broken_choice"

# %%
rng = np.random.default_rng(0)
print([broken_choice(np.array([1.0, 3.0]), 0.0, rng) for _ in range(12)])

# %% [markdown]
r"""
### Exercise: `mended_choice`

Copy the body of `broken_choice`, and fix it. With probability `epsilon` it must return any action,
each equally likely, and otherwise one of the highest value. All randomness comes from `rng`.
"""

# %% exercise="mended_choice" points=2

# %% [markdown] why="mended_choice"
r"""
**What was wrong.** The two outcomes were swapped, so the agent was *greedy* with probability ε. In
episode 0, where ε is 0.5, the two versions behave alike. After that the broken one grows more random
as it learns, until half of its actions differ from the best. Swapping `best` and `anything` in the
last line is the whole fix; the answer above is lesson 04's.
"""

# %%
examine(
    {
        "F": train_with(decide_action=broken_choice),
        "fixed": train_with(decide_action=mended_choice),
    }
)

# %% [markdown]
r"""
### Patient G

This patient seems to be in perfect health. Its owner has trained it many times, with no trouble.
Read its code.
"""

# %% broken="state_index.own-size-as-weight" called="broken_index"

# %% ask="broken-row"

# %% ask="hidden-fault"


# %%
def count_rows(index):
    for sizes in [(6, 6, 6, 6), (3, 3, 3, 3), (8, 8, 2, 2)]:
        rows = {int(index(list(digits), sizes)) for digits in np.ndindex(sizes)}
        print(f"sizes {sizes}: {np.prod(sizes)} states get {len(rows)} different rows")


count_rows(broken_index)

# %% reveal="hidden-fault"

# %% [markdown]
r"""
### Exercise: `mended_index`

Copy the body of `broken_index`, and fix it. The first digit has weight 1, and each later digit's
weight is the product of all the sizes before it. There may be any number of digits.
"""

# %% exercise="mended_index" points=2

# %% [markdown] why="mended_index"
r"""
**What was wrong.** The broken weight was a digit's own size, raised to its position. When all the
sizes are equal, that happens to be the product of the sizes before it. When they differ, states
share a row, or get one beyond the end of the table. The weight `math.prod(sizes[:place])` is the whole fix;
the answer above is lesson 02's, which builds the same product as it goes.
"""

# %%
count_rows(mended_index)
print("Trained with sizes (8, 8, 2, 2), so even a healthy index has fewer random rows than before:")
uneven = Recipe(num_bins=(8, 8, 2, 2))
examine(
    {
        "G": train_with(uneven, state_index=broken_index),
        "fixed": train_with(uneven, state_index=mended_index),
    }
)

# %% [markdown]
r"""
### Question: faults that hide

The default recipe hid G's fault. Other defaults can hide other faults.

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

**Marking guide**

- 1 point: describes a wrong update that η = 0.5 really hides.
- 1 point: gives numbers on which the right and the wrong update differ.
- 1 point: states a rule for tests that avoids special or equal values, or varies every input.

Such updates include one with swapped weights, and one with a fixed 0.5.
"""

# %% [markdown]
r"""
### Question: a curve is not enough

Patients E and F both have a flat, low learning curve. Which sign tells them apart? And why would one
good learning curve not prove that an agent's code is right?
"""

# %% [markdown] question="curves" points=2
r"""
The share of actions that are not greedy: about half for F, and almost none for E. A good curve shows
only that the code works for that recipe and that seed. G learns perfectly well on the default
recipe and is still wrong, and a lucky seed can make a weak agent look good.

**Marking guide**

- 1 point: tells E from F by the share of actions that are not greedy.
- 1 point: says that a good curve can come from settings that hide a fault, or from luck.
"""

# %% [markdown]
r"""
## Recap

- Work out what the table *must* look like, and then look. Know which parts can move each sign.
- Prove a fault on an input small enough to do by hand.
- Equal and symmetric settings hide faults, so test with unequal ones.

**Reading.** Sutton and Barto do not cover debugging, but each sign comes from one of their sections:
2.2 (ε-greedy choice), 3.3 (returns), 6.5 (the update) and 9.3 (state aggregation).

You can now build, measure and fix a learner. In [lesson 10](10_capstone.ipynb), you improve one.
"""
