# %% [markdown]
r"""
# Lesson 05: A brain and an agent

You have written the parts of a learner, and they share a good deal: edges, a table, two rates and a
random generator. Passing all that around by hand would be tiresome and easy to get wrong. In this
lesson an object holds it, and then we look inside to see what it has learned.

**By the end you can:**

- assemble the functions of lessons 02 to 04 into a `Brain`;
- wrap it in an `Agent`, with one method to act and one to learn;
- read a policy map and a value map.

The earlier functions are imported from the course's reference, so a slip in an earlier lesson
costs you nothing here.
"""

# %% setup=true
import math

import gymnasium as gym
import numpy as np

from qpole import Recipe, check, explain, hint, pictures
from qpole.reference import (
    bins,
    decide_action,
    digitize,
    epsilon_at,
    make_q_table,
    state_index,
    update_q_table,
)

# %% [markdown]
r"""
## What you have

| Function | Gives |
| --- | --- |
| `bins(low, high, num)` | one variable's edges |
| `digitize(observation, edges)` | a bin number per variable |
| `state_index(digits, sizes)` | a row number |
| `make_q_table(num_states, num_actions, rng)` | a random table |
| `update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)` | nothing: it changes one cell |
| `epsilon_at(episode, start)` | the chance of exploring |
| `decide_action(values, epsilon, rng)` | an action |

Their settings come from a `Recipe`. A brain needs five of its fields:
"""

# %%
recipe = Recipe()
for field in ("num_bins", "ranges", "eta", "gamma", "epsilon_start"):
    print(f"recipe.{field} = {getattr(recipe, field)}")

# %% [markdown]
r"""
`num_bins` and `ranges` have one entry per variable, and each range is a `(low, high)` pair. The
table needs a row for every combination of bins, $n_0 \times n_1 \times \dots$, which `math.prod`
computes.

## One step, by hand

Before you write the class, follow the work that it must do. This toy recipe has two variables, and
so few bins that you can check each line.
"""

# %%
toy = Recipe(num_bins=(2, 3), ranges=((-1, 1), (0, 6)), eta=0.25, gamma=0.9)
toy_edges = [bins(-1, 1, 2), bins(0, 6, 3)]  # [0] and [2, 4]
toy_table = np.arange(12.0).reshape(6, 2)  # rows [0, 1], [2, 3], ... [10, 11]

here = state_index(digitize([0.5, 1.0], toy_edges), toy.num_bins)  # bins 1 and 0
there = state_index(digitize([0.5, 5.0], toy_edges), toy.num_bins)  # bins 1 and 2
print("rows:", here, "then", there)

print("before:", toy_table[here])
update_q_table(toy_table, here, 0, 0.1, there, False, toy.eta, toy.gamma)  # action 0, reward 0.1
print("after: ", toy_table[here])

# %% [markdown]
r"""
Row 5 holds $[10, 11]$, so the target is $0.1 + 0.9 \times 11 = 10$, and the cell moves a quarter
of the way there, from 2 to 4. A brain does just this, for any recipe. It is given *observations*,
and hands *row numbers* to your functions.

## The brain

If classes are new to you: `Brain(recipe, 2, rng)` makes an object and calls its `__init__`. Every
method receives that object as `self`. A plain variable vanishes when its method returns, but
anything stored as `self.something` is there for the other methods to use.

Two methods share a name with a function. `self.decide_action(...)` is the method, and
`decide_action(...)` is the imported function.

### Exercise: `Brain`

| Method | Must |
| --- | --- |
| `__init__` | set `self.q_table` to a new random table from `rng`, with a row per state and `num_actions` columns; keep whatever else you will need |
| `digitize_state` | return the observation's row number |
| `update_q_table` | apply one Q-learning update to `self.q_table` |
| `decide_action` | return an ε-greedy action for the observation, with the ε of that `episode`, drawing from `rng` |

Take every setting from `recipe`. The check uses other rates, other bins, and other numbers of
variables and actions. It goes through the methods in order, so you can write one at a time.
"""

# %% exercise="Brain" points=5

# %% [markdown] why="Brain"
r"""
**Why it works.** The class adds no new idea: it only remembers things, and translates observations
into rows. The edges never change, so `__init__` computes them once. Recomputing them on each call
would give the same answers several times more slowly. ε is worked out from the episode number on
every call and is not stored, so nothing depends on how often the brain is asked.
"""

# %% [markdown]
r"""
## The agent

The training loop should not care *how* its learner thinks. It needs just two things: "what do you
do?" and "here is what happened". The `Agent` offers those two, and passes the work to its brain.
You could later swap the table for a neural network, and leave the loop untouched.

### Exercise: `Agent`

| Method | Must |
| --- | --- |
| `__init__` | set `self.brain` to a new `Brain`, made from the same three arguments |
| `update_q_function` | pass its five arguments to the brain's `update_q_table` |
| `get_action` | return what the brain's `decide_action` returns |
"""

# %% exercise="Agent" points=1

# %% [markdown] why="Agent"
r"""
**Why it works.** The brain is made once and kept, so what it learns lasts. Each method passes its
arguments on unchanged and in order. `get_action` also has to pass the answer *back*, and a missing
`return` there is the commonest slip.
"""

# %% [markdown]
r"""
## Inside a trained brain

You will write the training loop in the next lesson. For now we borrow the reference's, and put
your agent in it. It pays −1 for an early fall, +1 for lasting 195 steps, and 0 for every other step.

The table has four dimensions, which is too many to draw. So we watch the trained agent play, and
sort what it sees by the pole's two variables.

**Predict.** Picture a square with the angle across and the angular velocity up. Where should the
agent push right? Where should its values be lowest?
"""

# %%
from qpole.reference import Environment, run_episode

trainer = Environment(recipe, seed=0)
trainer.agent = Agent(recipe, 2, np.random.default_rng(0))
print("trained for", len(trainer.run().lengths), "episodes")

seen = []


def play_and_record(observation):
    seen.append(observation)
    return int(trainer.agent.get_action(observation, 0))  # explores a lot, so we see more states


for seed in range(200):
    run_episode(trainer.env, play_and_record, seed)
pictures.policy_maps(trainer.agent.brain, recipe, seen)

# %% [markdown]
r"""
Blank squares were never reached. Where a fall is near whatever the agent does, its choices are
mostly noise. Your maps may differ in detail from a neighbour's, because two
right answers can use their random numbers differently.

### Question: reading the maps

1. In the policy map's two middle columns, find the squares where the pole leans one way but swings
   fast the other. What does the agent do there, and why is that better than lesson 01's
   `lean_policy`?
2. Where are the values lowest, and why there?
3. The cart and pole behave the same way to the left as to the right, but the maps are not
   symmetric. Give a reason.
"""

# %% [markdown] question="maps" points=3
r"""
1. The agent pushes the way of the swing, not of the lean. That brakes the pole before it is upright, and so stops the overshoot
   that ruined the lean policy.
2. In the top right and bottom left, where the pole leans far over and is swinging further the same
   way. A fall, and its −1, is only a few steps off there, so it is hardly discounted.
3. The agent does not know about the symmetry. Mirror-image states are separate rows, which start
   from different random values and get different, sometimes very few, visits.

*Marking guide: 1 point each. Mark against the student's own figure, whose details vary. For the
third, accept random starting values or unequal visits.*
"""

# %% [markdown]
r"""
## Recap

- `Brain` owns the table, and turns observations into rows for the functions that you wrote.
- `Agent` offers the two things that a training loop needs: act, and learn.
- A table can be read. Its argmax is the policy, and its max says how good each state looks.

In [lesson 06](06_environment.ipynb) you write the loop, and the program is complete.
"""
