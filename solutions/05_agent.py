# %% [markdown]
r"""
# Lesson 05: A brain and an agent

You have written the parts of a learner, and they share many things: edges, a table, some settings
and a random generator. Passing all that around by hand would be easy to get wrong. In this
lesson an object holds it, and then we look inside to see what it has learned.

**By the end you can:**

- assemble the functions of lessons 02 to 04 into a `Brain`;
- wrap it in an `Agent`, with one method to act and one to learn;
- read a policy map and a value map, and say where not to trust them.

The earlier functions are imported from the course's reference, so a mistake in an earlier lesson
costs you nothing here.
"""

# %% setup=true
import math

import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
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

Their settings come from a `Recipe`. Your `Brain` reads these five, and no others:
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

A recipe also has settings for the training loop (lesson 06), and options for later experiments, such
as `mirror`. The reference's `Brain` follows those options too, through `qpole/reference/options.py`,
and `qpole.reference.following_options(Brain)` adds the same to yours. You do not need that here.

## One step, by hand

Before you write the class, follow the work that it must do. This small recipe has two variables, and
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
Row 5 holds $[10, 11]$, so the target is $0.1 + 0.9 \times 11 = 10$. The TD error is $10 - 2 = 8$, and
the cell moves a quarter of that, from 2 to 4. A brain does just this, for any recipe. It is given
*observations*, and passes *row numbers* to your functions. Now do the next step yourself.
"""

# %% ask="toy-row"

# %% ask="toy-update"

# %% [markdown]
r"""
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
So you can replace the table with a neural network and leave the loop as it is. Lesson 15 does that.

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
`return` there is easy to miss.
"""

# %% [markdown]
r"""
## Inside a trained brain

You will write the training loop in the next lesson. For now we borrow the reference's, and put
your agent in it. It pays 0 for every step of an episode except the last. The last step earns +1 if the
episode lasted at least 195 steps, and −1 if not. Training stops after 10 such successes, one after
another.

A row stands for four variables, which is too many to draw. So we watch the trained agent play, and
sort what it sees into squares by the pole's two variables. For each square we draw three things:

- the **greedy policy**: the action with the largest $Q$, which is the row's `argmax`;
- the **value** $V(s) = \max_a Q(s, a)$, which is the agent's own *estimate* of its return;
- its **experience**: how many training steps, and so how many updates, happened in that square.
"""

# %% ask="lowest-values"

# %%
from qpole.experiments.watching import Recorded
from qpole.reference import Environment, run_episode


def train(seed):
    trainer = Environment(recipe, seed)
    trainer.agent = Agent(recipe, 2, np.random.default_rng(seed))
    trainer.env = Recorded(trainer.env)  # keeps a list of the agent's observations
    print(f"seed {seed}: trained for", len(trainer.run().lengths), "episodes")
    return trainer


def play_and_record(observation):
    seen.append(observation)
    return int(trainer.agent.get_action(observation, 0))  # explores a lot, so we see more states


trainer, seen = train(seed=0), []
env = gym.make("CartPole-v1", max_episode_steps=200)
for seed in range(200):
    run_episode(env, play_and_record, seed)
pictures.policy_maps(trainer.agent.brain, recipe, seen, trainer.env.observations)

# %% reveal="lowest-values"

# %% [markdown]
r"""
Blank squares were never reached. One square holds several rows, because the cart's variables differ,
so its policy can be a mixture. Your maps may differ in detail from a friend's, because two right
answers can use their random numbers differently.

### Question: reading the maps

1. In the policy map's two middle columns, find the two squares where the pole leans one way, but
   swings the other way at 0.67 to 1.33 rad/s. What does your agent mostly do there? Compare that with
   lesson 01's `lean_policy`: which push is better there, and why?
2. Explain where the values are lowest, using the reward and the discount.
3. The cart and pole behave the same way to the left as to the right, but the maps are not
   symmetric. Give a reason.
"""

# %% [markdown] question="maps" points=3
r"""
1. The agent mostly pushes the way of the swing, and `lean_policy` pushes the way of the lean.
   Following the swing is better. It slows the pole before it is upright, so it overshoots less.
2. In the top right and bottom left, where the pole leans far over and is swinging further the same
   way. A fall, and its −1, is only a few steps away there, so it is hardly discounted.
3. The agent does not know about the symmetry. Mirror-image states are separate rows, which start
   from different random values and get different, sometimes very few, visits.

**Marking guide**

- 0.5 points: reports what their agent does where the pole leans one way and swings the other.
- 0.5 points: says that pushing the way of the swing is better, because it slows the pole.
- 1 point: says that values are lowest where a fall is near, as its −1 is hardly discounted.
- 1 point: gives a sound reason why the maps are not symmetric.

Mark against the student's own figure, whose details vary. Some agents have not learned to follow
the swing in one of the squares, and a true report of that earns the first item. Sound reasons for
the last include random starting values, unequal visits, and that mirror-image rows learn
separately.
"""

# %% [markdown]
r"""
## Which values can we trust?

Every cell began as a random number, and only updates can replace that number with experience. How
quickly do they do it?
"""

# %% ask="starting-share"

# %% [markdown]
r"""
One agent proves little, so we train four more. We take every row that they meet while playing, and
group the rows by the number of updates that each had in training.
"""

# %% ask="untrained-rows"


# %%
def watch(agent):
    """Return what `agent` sees in 100 episodes, while it explores a lot."""
    recorded = Recorded(env)
    for seed in range(100):
        run_episode(recorded, lambda observation: int(agent.get_action(observation, 0)), seed)
    return recorded.observations


trainers = [trainer] + [train(seed) for seed in range(1, 5)]
pictures.values_by_experience(
    [(one.agent.brain, watch(one.agent), one.env.observations) for one in trainers]
)

# %% reveal="untrained-rows"

# %% [markdown]
r"""
Look for the *highest* values on your map. You may find some in the outer columns, where the pole
leans more than 0.17 rad and has nearly fallen. The policy there may even push the wrong way. That is
not a good place to be. Compare those squares with the third map: the agent has seldom been there.

The value map shows the estimate $V$, and not the true $V^*$. Before you believe an estimate, ask how
much experience is behind it. Even 50 or 100 steps in a square can be too few. They are shared among
several rows and two actions, and the `max` picks whichever action is still too high. The same is true
of the policy: with few updates, the `argmax` is mostly chance.

A row with many updates is not exact either. Its targets come from other estimates, a row is only
roughly Markov, and with $\eta = 0.5$ the last few steps count the most. You may even see a value
above 1, which no episode can earn. Lesson 06 explains that.
"""

# %% [markdown]
r"""
## Recap

- `Brain` owns the table, and turns observations into rows for the functions that you wrote.
- `Agent` offers the two things that a training loop needs: act, and learn.
- A row's `argmax` is the greedy policy, and its `max` is the estimate $V(s)$.
- An estimate is only as good as the experience behind it.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): the box in
section 6.5 is the algorithm that your `Brain` follows, with $\alpha$ for our $\eta$. Section 2.5 shows
how a constant learning rate forgets old values, and 2.6 how starting values affect learning.

In [lesson 06](06_environment.ipynb) you write the loop, and the program is complete.
"""
