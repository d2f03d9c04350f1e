# %% [markdown]
r"""
# Lesson 03: Learning from one step

When the pole falls, the last push is rarely to blame. The mistake came earlier, and nothing went
wrong at the time. How can a reward that arrives late teach an action that was taken early? This
lesson answers that with one line of arithmetic, which is all of Q-learning.

**By the end you can:**

- compute a discounted return, and say what an action's value means;
- derive the Q-learning target from Bellman's equation;
- update a table by hand and in code, and watch values flow backwards.
"""

# %% setup=true
from collections.abc import Sequence

import numpy as np

from qpole import check, explain, hint, pictures

# %% [markdown]
r"""
## The return

An agent should care about all the rewards to come, not only the next. Their total is called the
**return**. We count later rewards for less, using a **discount** $\gamma$ ("gamma") from 0 to 1:

$$G = r_0 + \gamma \, r_1 + \gamma^2 r_2 + \gamma^3 r_3 + \dots$$

Here $r_0$ is the reward for the step that we are about to take. With $\gamma = 0.9$, the rewards
1, 2 and 4 give

$$G = 1 + 0.9 \times 2 + 0.81 \times 4 = 6.04.$$

A discount below 1 keeps the total finite in a task that never ends. It also makes the agent want good
things sooner and bad things later, and *later* is just what we want of a fall.

### Exercise: `discounted_return`

`rewards` is a list of one or more numbers, in the order that they arrive, and `gamma` is from 0
to 1. Return $G$, and leave the list as it is.
"""

# %% exercise="discounted_return" points=1

# %% [markdown] why="discounted_return"
r"""
**Why it works.** A reward's position in the list is its delay in steps, and `enumerate` supplies
it. The first has delay 0 and $\gamma^0 = 1$, so it counts in full with no special case.
"""

# %% [markdown]
r"""
Gymnasium pays 1 a step, but our agent will have a reward of its own: 0 for an ordinary step, and −1
for a fall.

**Predict.** With $\gamma = 0.9$, how much does a fall that is 50 steps away matter now?
"""

# %%
returns = {}
for discount in (0.5, 0.9, 0.99):
    futures = [[0] * delay + [-1] for delay in range(101)]
    returns[f"γ = {discount}"] = [discounted_return(future, discount) for future in futures]
pictures.lines(
    returns,
    "steps until the fall",
    "return",
    alt="The return rises from -1 towards 0 as the fall gets further off, most slowly for 0.99.",
)

# %% [markdown]
r"""
Hardly at all: $0.9^{50}$ is about 0.005. The weights $1, \gamma, \gamma^2, \dots$ add up to
$1 / (1 - \gamma)$, and rewards much further off than that many steps count for little.
Our recipe uses 0.99, which is about 100 steps, or two seconds.

## The Q table

The **value** $Q(s, a)$ is the return to expect if you take action $a$ in state $s$, and act as well
as possible afterwards. If we knew these values, acting would be easy: look along the state's row,
and take the action with the largest.

We do not know them, so the **Q table** starts as guesses, drawn at random. Random numbers in this
course come from a NumPy *generator*, always called `rng`, so that a seed can repeat a whole run.
`rng.random()` draws one number evenly from $[0, 1)$, and `rng.random(shape)` fills an array of the
shape that you give as a tuple.

### Exercise: `make_q_table`

Return a NumPy array with `num_states` rows and `num_actions` columns. Every cell gets its own
value, drawn from `rng`, uniform on $[0, 1)$.
"""

# %% exercise="make_q_table" points=1

# %% [markdown] why="make_q_table"
r"""
**Why it works.** A shape lists rows first, so `q_table[state]` is that state's values, one per
action. The numbers come from the `rng` that was passed in, not from `np.random`, so the caller's
seed decides the table and nothing else in the program can disturb it.
"""

# %% [markdown]
r"""
## Bellman's equation

How can guesses get better without waiting for the whole future? Take a factor of $\gamma$ out of
the return:

$$G = r_0 + \gamma \, \underbrace{(r_1 + \gamma \, r_2 + \dots)}_{\text{the return from the next state}}$$

If we act as well as possible from the next state $s'$, the bracket is worth, on average, the largest
value in that state's row. That is written $\max_{a'} Q(s', a')$: the maximum over every next action
$a'$. With $r$ for $r_0$, the true values therefore obey **Bellman's equation**:

$$Q(s, a) = \text{the average of} \; \big[ \, r + \gamma \max_{a'} Q(s', a') \, \big].$$

It is an average because the same action in the same state need not always lead to the same $r$ and
$s'$. Each real step gives us one sample of the right-hand side, called the **target**:

$$\text{target} = \begin{cases} r & \text{if the episode terminated} \\ r + \gamma \max_{a'} Q(s', a') & \text{otherwise.} \end{cases}$$

After a fall there is no future, so only the reward is left. An episode that is merely *truncated*
takes the second line: we stopped watching, but the pole still had a future.

For example, with $r = 1$, $\gamma = 0.9$ and a next row of $[4, 10]$, the target is
$1 + 0.9 \times 10 = 10$. Had the episode terminated, it would be 1.

### Exercise: `td_target`

`next_values` is the next state's row: an array with one value per action, of any length and sign.
`terminated` is `True` or `False`. Return the target, as one number. (TD stands for *temporal
difference*, because we compare the guesses of two moments in time.)
"""

# %% exercise="td_target" points=2

# %% [markdown] why="td_target"
r"""
**Why it works.** We want what the best next action is *worth*, so it is `max` and not `argmax`.
Only the future is discounted, because the reward has already arrived. After a fall, the next
state's row holds numbers like any other, but no step will ever be taken from there: using them
would mix a meaningless guess into the one target that we know exactly.
"""

# %% [markdown]
r"""
## The update

The target is better informed than the old guess, since it holds one real reward. But it is a single
sample, so we move only part of the way towards it. The fraction is the **learning rate** $\eta$
("eta"):

$$Q(s, a) \leftarrow Q(s, a) + \eta \, \big( \text{target} - Q(s, a) \big).$$

The arrow means "becomes". Try one by hand, with $\eta = 0.25$ and $\gamma = 0.9$. In state 0 the
agent takes action 0, earns 1, and arrives in state 1.

| | action 0 | action 1 |
| --- | --- | --- |
| **state 0** | **2** | 3 |
| **state 1** | 4 | 10 |

1. The target is $1 + 0.9 \times 10 = 10$, as before.
2. The old guess is 2, so it is off by $10 - 2 = 8$.
3. The new guess is $2 + 0.25 \times 8 = 4$.

The other three cells stay as they are. In state 0, the agent now prefers action 0.

### Exercise: `update_q_table`

`q_table` is a two-dimensional array. `state` and `next_state` are row numbers, which may be equal,
and `action` is a column number. Apply the update to that one cell, *in place*: change the array
that you were given. There is nothing to return. Use your `td_target`.
"""

# %% exercise="update_q_table" points=2

# %% [markdown] why="update_q_table"
r"""
**Why it works.** The step is evidence about one thing, the action taken in the state that was left,
so one cell changes. The next state's row is only read. Assigning to `q_table[state, action]` alters
the caller's array, which assigning to a plain variable would not. The same update can be written
as a blend, $(1 - \eta) \, Q + \eta \cdot \text{target}$, which shows old evidence fading by a
factor of $1 - \eta$ with each visit.
"""

# %% [markdown]
r"""
## Values flow backwards

CartPole is too big to check by hand, so here is a corridor of five states. Action 1 moves right,
and action 0 moves left (in state 0 it bumps into the wall). Stepping out of the right-hand end
earns 1 and terminates the episode. Every other step earns 0.

```text
wall | 0 | 1 | 2 | 3 | 4 | exit, +1
```

With $\gamma = 0.9$ we know the true value of going right: 1 in state 4, then 0.9 in state 3, 0.81
in state 2, and so on.

**Predict.** We start from a table of zeros and walk straight to the exit, updating after each
step. How many cells will have changed when we get there?
"""


# %%
def corridor_step(state, action):
    next_state = max(state + (1 if action == 1 else -1), 0)
    at_exit = next_state == 5
    return next_state, float(at_exit), at_exit


table = np.zeros((6, 2))  # the last row is the exit
snapshots = {}
for episode in range(1, 21):
    for state in range(5):
        next_state, reward, terminated = corridor_step(state, 1)
        update_q_table(table, state, 1, reward, next_state, terminated, 0.5, 0.9)  # η, γ
    if episode in (1, 3, 6, 20):
        snapshots[f"after walk {episode}"] = table[:5, 1].copy()
        print(f"after walk {episode:2}:", table[:5, 1].round(2))

pictures.lines(
    snapshots,
    "state",
    "Q(state, right)",
    alt="Value appears first next to the exit, and spreads towards state 0 with more walks.",
)

# %% [markdown]
r"""
Just one, next to the exit. Each later walk carries the news one state further back, and after 20
the values are within 0.01 of the truth.

Now for something stranger. We start from your random table, and let the agent wander with no plan
at all, tossing a coin at each step. Can it learn the value of acting *well* while it acts at random?
"""

# %%
rng = np.random.default_rng(0)
table = np.array(make_q_table(6, 2, rng))
for _ in range(200):
    state, terminated = 0, False
    while not terminated:
        action = int(rng.integers(2))
        next_state, reward, terminated = corridor_step(state, action)
        update_q_table(table, state, action, reward, next_state, terminated, 0.5, 0.9)
        state = next_state

exact = [discounted_return([0] * (4 - state) + [1], 0.9) for state in range(5)]
print("left, learned: ", table[:5, 0].round(3))
print("right, learned:", table[:5, 1].round(3))
print("right, exact:  ", np.round(exact, 3))

# %% [markdown]
r"""
It can. The values match the exact ones, and *right* beats *left* in every state.

### Question: learning well from acting badly

1. Work out the exact value of going left in state 2, and compare it with the output.
2. The wanderer took far more steps than it needed. Which part of the target lets it learn the
   values of the *best* route all the same?
3. The exit's row still holds its random starting values. Why did they do no harm?
"""

# %% [markdown] question="wanderer" points=3
r"""
1. Going left earns 0 and leads to state 1, whose best value is 0.729. So it is worth
   0 + 0.9 × 0.729 = 0.656, as in the output.
2. The max. The target uses the best action in the next state, whichever action the wanderer then
   takes, so its detours never enter the values.
3. The step into the exit is terminated, so its target is the reward alone and that row is never
   used.

*Marking guide: 1 point each. The first needs the working (0.9 × 0.729, or 0.9 to the fourth). The
second must name the max, and the third must name termination.*
"""

# %% [markdown]
r"""
## Recap

- $Q(s, a)$ is the discounted return of taking $a$ in $s$ and acting well afterwards.
- The target is one real reward plus a discounted guess, or the reward alone after a fall.
- Each update moves one cell a fraction $\eta$ towards its target, and so rewards spread backwards.

A cell learns only when its action is tried. [Lesson 04](04_exploration.ipynb) makes sure that it is.
"""
