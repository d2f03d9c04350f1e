# %% [markdown]
r"""
# Lesson 13: Learning a model

Q-learning uses each step once, and then forgets it. That is wasteful when real steps are slow or
costly, as they are for a robot. In lesson 11 we planned with a model and needed no real steps, but
someone had to give us the model. This lesson's agent *learns* its model, and plans with it between
real steps. The idea is called **Dyna**. At the end, you design and build an agent of your own.
This lesson builds on lessons 01 to 06, and 11.

**By the end you can:**

- build Dyna-Q, and say what planning saves and what it costs;
- explain how an old model misleads an agent, and fix that with an exploration bonus;
- write a whole agent for a new task, from a blank cell.
"""

# %% setup=true
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal
from qpole.experiments.mazes import DETOUR, MAZE, SHORTCUT, episode_lengths, goals_reached
from qpole.experiments.warehouse import FloorPlan, Warehouse
from qpole.reference import update_q_table

# %% [markdown]
r"""
## A maze

```text
. . . . . . . # G
. . # . . . . # .
S . # . . . . # .
. . # . . . . . .
. . . . . # . . .
. . . . . . . . .
```

The agent starts at `S`. The 54 cells are its states, and the actions 0 to 3 are left, down, right and
up. Nothing slips. A move into a wall (`#`) or the edge leaves the agent where it is. Reaching `G` earns
1 and ends the episode, and every other step earns 0. The shortest route takes 14 steps.

The Q table starts at zero, and that needs some care. Until the first reward, all four actions tie in
every state. `np.argmax` gives the *first* of the tied positions, so a greedy agent would push left
against the edge again and again. It should choose among the best actions at random.

### Exercise: `random_argmax`

`values` is an array of one or more numbers, of any sign. Return the position of a largest one, as a
whole number. If several are equal and largest, each must be equally likely: for $[2, 5, 1, 5]$, return
1 half of the time and 3 otherwise. Take all randomness from `rng`, and leave `values` as it is.
"""

# %% exercise="random_argmax" points=1

# %% [markdown] why="random_argmax"
r"""
**Why it works.** The comparison marks every best position, and `np.flatnonzero` lists them. The draw
is a position in *that list*, so it must be looked up there. With a table of zeros, the agent now walks
at random. As soon as one action has any value at all, however small, that action wins.
"""

# %% [markdown]
r"""
## Practising on memories

In this maze, an action always has the same result. So a model can simply remember what happened last
time. Ours is a dictionary:

```python
model[state, action] = (reward, next_state, terminated)
```

A **planning step** draws one entry at random, and gives it to the ordinary Q-learning update, as if
the step had just happened. Why would an old step teach anything new? Because its target uses the
*present* values of the next state, and those may have improved since.

Here is a model with two entries, after one walk along a short corridor.

| State | Action | Reward | Next state | Terminated |
| --- | --- | --- | --- | --- |
| 0 | right | 0 | 1 | no |
| 1 | right | 1 | 2 | yes |

With $\eta = 0.5$, the walk itself raised $Q(1, \text{right})$ to 0.5. It left $Q(0, \text{right})$ at 0,
because state 1 was still worth 0 at the time. Replaying the first step now gives a target of
$0 + \gamma \times 0.5$, and so the reward moves back one more state.
"""

# %% ask="three-replays"

# %% [markdown]
r"""
### Exercise: `plan_from_model`

`model` has at least one entry, and `planning_steps` is 0 or more. That many times, draw an entry with
`rng` and update `q_table` from it, in place. Every entry is equally likely at every draw, so one may
come up twice. (You may also draw a state first, and then one of its tried actions.) Leave `model` as it
is. There is nothing to return.

Lesson 03's update is already imported:
`update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)`.
"""

# %% exercise="plan_from_model" points=2

# %% [markdown] why="plan_from_model"
r"""
**Why it works.** A key and its value together hold everything about one step, so learning and planning
share the same update. A dictionary has no positions to draw, so we list its keys first. This is much
like value iteration, but it updates one random cell at a time, and not every state in turn.
"""

# %% [markdown]
r"""
## Dyna-Q

**Dyna-Q** uses each real step in two ways. It learns from the step directly, and it stores the step for
planning.

```text
              real step ──────── learn ────────┐
             ↗         ↘                       ↓
         act            model ──── plan ───→ Q table
          ↑                                    │
          └────────────────────────────────────┘
```

### Exercise: `DynaQ`

`__init__` is written for you. Read every setting from `self`.

**`act(state)`** returns an action, as a whole number, and changes no values. With probability
`self.epsilon`, it draws from all the actions equally. Otherwise it takes a best action in that state's
row, with ties broken at random. All randomness comes from `self.rng`.

**`learn(state, action, reward, next_state, terminated)`** does three things, and returns nothing.

1. It updates `self.q_table` from this real step.
2. It stores the step in `self.model`, in place of any older entry for that state and action.
3. It takes `self.planning_steps` planning steps.
"""

# %% exercise="DynaQ" points=3

# %% [markdown] why="DynaQ"
r"""
**Why it works.** The step is stored before planning begins, so the model is never empty, and the newest
step can be replayed at once. Assigning to the same key replaces the old outcome, which lets the model
follow a world that changes. With no planning steps, this is exactly Q-learning, so one class serves for
both sides of our comparison.
"""

# %% [markdown]
r"""
## How much does planning help?

We train agents with $n$ = 0, 5 and 50 planning steps for each real step, on 15 seeds each. They keep the
settings in `__init__`: $\eta = 0.1$, $\gamma = 0.95$ and $\varepsilon = 0.1$. `episode_lengths` is a loop like
lesson 06's: it calls `act`, moves the agent, and calls `learn`. (`pictures.with_progress` only shows
a bar while a loop runs.)
"""

# %% ask="fifty-replays"

# %%
lengths = {}
for n in (0, 5, 50):
    agents = [DynaQ((54, 4), n, np.random.default_rng(seed)) for seed in range(15)]
    name = f"{n} planning steps"
    runs = [episode_lengths(agent, MAZE, 40) for agent in pictures.with_progress(agents, name)]
    lengths[name] = runs
    real = np.median(np.sum(runs, axis=1))
    print(
        f"n = {n:2}: the median run took {real:,.0f} real steps and {real * (n + 1):,.0f} updates"
    )
pictures.bands(
    lengths,
    "episode",
    "steps to the goal",
    alt="The length of each of 40 episodes, on a logarithmic axis, with 0, 5 and 50 planning steps.",
    x=range(1, 41),
    levels=[14],
    middle="median",
    yscale="log",
)

# %% reveal="fifty-replays"

# %% [markdown]
r"""
The dotted line is the shortest route. The curves stay a little above it, mainly because one action in ten
is random.

### Question: what planning saves

1. On average, the first episode is equally long for every number of planning steps. Why? (In the
   figure, the first points differ only by chance.)
2. Use the printed totals. When would you choose 50 planning steps, and when none?
3. Suppose that we ran this agent on lesson 11's slippery lake. What would be wrong with its model, and
   what could it store instead?
"""

# %% [markdown] question="what-planning-buys" points=3
r"""
1. Until the goal is reached, every reward and every value is 0. Each update, real or planned, changes
   nothing, so every agent walks at random.
2. Planning saves real steps, and costs many more updates. It is worth it when real steps are slow or
   costly, as with a robot. If a step is about as cheap as an update, as in this simulated maze, then 50
   planning steps cost far more computing than they save.
3. It keeps only the last outcome of each action, so planning treats one lucky or unlucky slip as
   certain. It could count all the outcomes, and draw from them in proportion.

**Marking guide**

- 1 point: says that there is no reward to spread in the first episode, so all values stay at 0.
- 1 point: weighs fewer real steps against more computing, and says when each matters more.
- 0.5 points: says that on ice, the model treats the last of several outcomes as certain.
- 0.5 points: suggests storing counts, probabilities or all the past steps.
"""

# %% [markdown]
r"""
### Inside the agents

Now look inside two agents after only two episodes. An arrow shows the best action wherever one is worth
more than 0, and darker cells have higher values.
"""

# %%
maps = {}
for n in (0, 50):
    agent = DynaQ((54, 4), n, np.random.default_rng(0))
    episode_lengths(agent, MAZE, 2)
    best = agent.q_table.max(axis=1, keepdims=True)
    maps[f"{n} planning steps"] = (best.ravel(), (agent.q_table == best) & (best > 0))
pictures.value_grids(
    maps,
    alt="Without planning, two cells near the goal have arrows. With planning, most cells do.",
    layout=MAZE,
    numbers=False,
)

# %% [markdown]
r"""
## When the world changes

A model is a memory, and a memory can become false. In this maze, a gap opens in the wall after 3,000
steps. Nobody tells the agent.

```text
   first 3,000 steps            afterwards
   . . . . . . . . G         . . . . . . . . G
   . . . . . . . . .         . . . . . . . . .
   . . . . . . . . .         . . . . . . . . .
   . # # # # # # # #         . # # # # # # # .
   . . . . . . . . .         . . . . . . . . .
   . . . S . . . . .         . . . S . . . . .
```

The longer ago we tried an action, the less we should trust our memory of it. **Dyna-Q+** turns that doubt
into a reason to go and look. If an action was last tried $\tau$ ("tau") real steps ago, then *in planning
only*, its reward is

$$r + \kappa \sqrt{\tau}.$$

The extra term is an **exploration bonus**, and $\kappa$ ("kappa") is a small number that sets its size. For
example, with $\kappa = 0.01$, a reward of 1 last seen 100 steps ago is imagined as $1 + 0.01 \times 10 = 1.1$.
Planning spreads the bonus backwards like any reward. So the agent will walk a long way to test
one old memory.
"""

# %% ask="bonus-of-a-wall"

# %% [markdown]
r"""
### Exercise: `plan_with_bonus`

`waited` is an array with the same shape as `q_table`, and `waited[state, action]` is $\tau$. The other
arguments are as in `plan_from_model`. For each planning step:

1. Draw a state from those that appear in the model's keys.
2. Draw an action from *all* the table's actions, whether it has been tried there or not.
3. Look up the outcome. If the action has never been tried there, imagine that it earns 0, stays in the
   same state, and is not terminated.
4. Add the bonus to the reward, and update `q_table` in place.

Leave `model` and `waited` as they are.
"""

# %% exercise="plan_with_bonus" points=3

# %% [markdown] why="plan_with_bonus"
r"""
**Why it works.** The bonus is added to a local variable, so the model still holds what really happened.
Storing it would add bonus upon bonus. An action that was never tried has no entry, so `get` supplies a
neutral guess, and the bonus then makes the agent try it. After a real try, $\tau$ is 0 again, and the
next updates take the extra value away.
"""

# %% [markdown]
r"""
The next class extends yours: `super()` calls the methods that you wrote. It adds the waiting times, and
uses your new way of planning. We compare three agents, each with 10 planning steps. The maze has no
randomness, so they can use $\eta = 1$.
In the figure, a steeper line means that the agent reaches the goal more often.
"""

# %% ask="the-shortcut"


# %%
class DynaQPlus(DynaQ):
    def __init__(self, shape, bonus_steps, rng, eta, kappa):
        super().__init__(shape, 0, rng, eta)  # no planning of the plain kind
        self.bonus_steps, self.kappa, self.waited = bonus_steps, kappa, np.zeros(shape)

    def learn(self, state, action, *outcome):
        super().learn(state, action, *outcome)
        self.waited += 1
        self.waited[state, action] = 0
        settings = self.kappa, self.bonus_steps, self.eta, self.gamma, self.rng
        plan_with_bonus(self.q_table, self.model, self.waited, *settings)


makers = {
    "Dyna-Q": lambda rng: DynaQ((54, 4), 10, rng, 1.0),
    "κ = 0.001": lambda rng: DynaQPlus((54, 4), 10, rng, 1.0, 0.001),
    "κ = 0.01": lambda rng: DynaQPlus((54, 4), 10, rng, 1.0, 0.01),
}
totals = {}
for name, make in makers.items():
    agents = [make(np.random.default_rng(seed)) for seed in range(8)]
    totals[name] = [
        goals_reached(agent, (DETOUR, 3000), (SHORTCUT, 3000))
        for agent in pictures.with_progress(agents, name)
    ]
pictures.bands(
    totals,
    "real steps (the gap opens at 3,000)",
    "goals reached so far",
    alt="The total reward over 6,000 steps, for Dyna-Q and for two sizes of exploration bonus.",
    middle="median",
)

# %% reveal="the-shortcut"

# %% [markdown]
r"""
### Question: wrong models

1. Suppose instead that the old gap *closes*, and another opens at the far end. Plain Dyna-Q soon learns
   that its old route is blocked. Why is this change easier to notice than a shortcut?
2. Explain the line for $\kappa = 0.01$. Start with the bonus for an action last tried 400 steps ago, and
   compare it with the value of a goal that is reached 16 steps from now ($\gamma = 0.95$).
"""

# %% [markdown] question="wrong-models" points=2
r"""
1. The model now promises something that is not there. The agent follows that promise, walks into the new
   wall, and so corrects the entry. A shortcut is an error in the other direction: the model says that
   the place is bad, so the agent stays away, and never sees its mistake.
2. The bonus is 0.01 × 20 = 0.2 for one step, and the goal is worth about 0.95¹⁵ = 0.46. Three such
   bonuses are already worth more than the goal. Reaching the goal also ends the episode, and all its
   bonuses. So the agent keeps testing old actions, and seldom finishes.

**Marking guide**

- 1 point: says that the agent's own route tests a closed gap, but nothing leads it to a shortcut.
- 0.5 points: gets a bonus of 0.2, against about 0.45 for the goal.
- 0.5 points: says that the bonuses add up to more than the goal, so the agent seldom finishes.
"""

# %% [markdown]
r"""
## Your own agent

So far, you have filled in our designs. This time there is only a task.

A courier robot works in a warehouse of 4 by 4 cells. It must fetch a parcel (`P`), and carry it to the door
(`D`). Shelves (`#`) block its way. Each warehouse has its own floor plan, which the robot cannot see.
Within one warehouse, the plan never changes.

| | |
| --- | --- |
| Observation | a tuple `(row, column, carrying)`: two numbers from 0 to 3, and then 0 or 1 |
| Actions | 0 to 3: left, down, right, up. Nothing slips. A shelf or the edge leaves the robot where it is. |
| Start | a random empty cell, without the parcel |
| The parcel | is picked up by stepping on its cell |
| Reward | 20 for the step that brings the parcel to the door, and −1 for every other step |
| End | terminated on delivery, or truncated after 40 steps |

A warehouse is a Gymnasium environment, with `reset` and `step` as in lesson 01. Here is one, and a few
moves in it.
"""

# %%
print("\n".join(" ".join(row) for row in FloorPlan(seed=0).layout))
env = Warehouse(seed=0, budget=100)  # the seed decides the floor plan
print("reset:", env.reset())
for move in (2, 3, 0, 3):
    print(f"step({move}):", env.step(move))

# %% [markdown]
r"""
### Exercise: `train_courier`

In the blank cell, write a function `train_courier(env, steps, rng)`. It learns in the warehouse `env`, and
returns a **policy**: a function that takes an observation and returns an action.

- `steps` is your budget: the number of calls of `env.step`, over all episodes together. When it is used
  up, you may finish the episode that you are in, but not play another.
- Learn only from what `env.reset` and `env.step` return. Use `rng` for your random choices.
- The policy should no longer explore. It must give an action for *every* observation, even one that
  training never met.
- Any method is allowed. You may use `DynaQ`, `update_q_table` and anything else from this lesson, and put
  helpers of your own in the same cell. (`DynaQ` and `update_q_table` need each state as one whole number,
  not a tuple.) Keep one run of 4,000 steps below about a second.

The check first makes a few short runs, to see that you keep the rules. Then it trains your agent for 4,000
steps in one new warehouse after another. A run is good if its policy delivers from at least 75% of the
starting cells. You pass with three good runs out of at most nine, so one unlucky run does no harm.

Before you write any code, decide three things. What is a state? How will the agent explore? What
happens when an episode ends?
"""

# %% exercise="train_courier" points=6 blank=true shown_with="courier-design"

# %% [markdown] why="train_courier"
r"""
**Why it works.** This is one design among many: plain Q-learning, which is enough for 4,000 steps.

- *State.* The place alone is not Markov, because the best move depends on `carrying`. A table with four
  axes takes the whole observation as its index, so no row number is needed.
- *Learning rate.* Nothing is random, so there is no noise to average, and the target can simply replace
  the old value. That is $\eta = 1$.
- *Exploring.* One action in ten is random. Also, each step costs 1, so a newly tried action falls below
  the zeros of the untried ones. Even with `argmax`, the agent does not keep pushing against one shelf.
- *Endings.* Either flag causes a reset, but only `terminated` removes the future.

With a much smaller budget, planning helps: try your `DynaQ` with a learning rate of 1 in the next figure.
"""

# %% [markdown]
r"""
Here is what your agent learns in the warehouse above, and then how many real steps it needs, in 12
different warehouses. This part is not graded. Can you make the curve rise sooner?
"""

# %% shown_with="courier-design"
courier = train_courier(Warehouse(seed=0, budget=4000), 4000, np.random.default_rng(0))
maps = {}
for title, carrying in (("without the parcel", 0), ("with the parcel", 1)):
    chosen = [int(courier((*place, carrying))) for place in np.ndindex(4, 4)]
    maps[title] = (np.zeros(16), np.eye(4)[chosen])
pictures.value_grids(
    maps,
    alt="The courier's action in each cell of the warehouse, without the parcel and with it.",
    layout=FloorPlan(seed=0).layout,
    numbers=False,
)

budgets, shares = [100, 200, 300, 400, 600, 800, 1000], []
for seed in pictures.with_progress(range(12), "Warehouses"):
    couriers = [train_courier(Warehouse(seed, b), b, np.random.default_rng(seed)) for b in budgets]
    shares.append([FloorPlan(seed).share_delivered(courier) for courier in couriers])
pictures.bands(
    {"your agent": shares},
    "real steps of training",
    "share of starts delivered",
    alt="The share of starting cells from which the parcel is delivered, against the budget.",
    x=budgets,
    middle="median",
    ylim=(-0.05, 1.05),
)

# %% [markdown]
r"""
Some arrows may look wrong. The robot never acts at the parcel without carrying it, or at the door with
it. It also has little or no practice in cells that are far from its route.

### Question: your design

1. What does your agent use as its state? Say what would go wrong without `carrying`.
2. How does it explore, and which learning rate does it use? Give a reason for each, from the rules of
   this task.
3. Change one thing in your design, and run the last figure again. Report both results, and say whether
   the difference is larger than the spread between warehouses.
"""

# %% [markdown] question="courier-design" points=3
r"""
1. The whole observation: row, column and carrying. Without the last, one cell would need two different
   actions, towards the parcel and towards the door, and a table can prefer only one.
2. It takes a random action one time in ten. Its zeros also draw it to untried actions, because each step
   costs 1. The learning rate is 1, because an action always has the same result.
3. I replaced Q-learning with Dyna-Q, with 10 planning steps and a learning rate of 1. After 200 steps, the
   median share rose from about 0.14 to over 0.8. That gain is larger than the width of either band.
   After 1,000 steps, both medians are 1, so planning helps only when real steps are few.

**Marking guide**

- 1 point: names their state, and says that without `carrying` one place needs two actions.
- 0.5 points: says how their agent explores, with a reason from the task's rules.
- 0.5 points: gives their learning rate, with a reason from the task's rules.
- 0.5 points: changes one thing in their design, and reports both results.
- 0.5 points: compares the difference with the spread between warehouses.

Mark against the student's own design. For a method with no learning rate, accept a reason why it
needs none. A change that does harm, or makes no clear difference, earns the same as one that helps.
"""

# %% [markdown]
r"""
## Recap

- Dyna learns a model from real steps, and replays it through the same update as real steps.
- Planning saves real steps and costs computing. It can only be as good as the model.
- If a model says that a route is better than it is, the agent goes there and corrects it. If the model
  says that it is worse, the agent may never find out. An exploration bonus sends it back to check.
- To build an agent, choose a Markov state, a way to explore and an update. Then test it on many seeds.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 8.1 to
8.3. Our mazes are those of their Examples 8.1 and 8.3, and our figures follow their Figures 8.2, 8.3 and
8.5. They write $\alpha$ for our $\eta$.

Every agent so far has had a row for each state. [Lesson 14](14_tiles.ipynb) learns without one.
"""
