# %% [markdown]
r"""
# Lesson 14: Tiles and generalisation

Bins force a hard choice. Wide bins learn quickly, but cannot tell different situations apart. Narrow
bins can, but each one must be learned separately. That is why lesson 10's best agent ignored the cart,
and ran off the track. In this lesson, one step teaches the agent about *nearby* states too. That is
called **generalisation**, and with it an agent can see all four variables and still learn quickly.

**By the end you can:**

- describe a state by the tiles that it lies in, and compute values from their weights;
- derive the semi-gradient update, and say why it is only "semi";
- train one agent class on two tasks, and balance a pole for 10,000 steps.

You need lessons 01 to 06. The last part improves on lesson 10's agent.
"""

# %% setup=true
import math
from collections.abc import Sequence
from dataclasses import replace

import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import Environment, TileSettings, td_target

# %% [markdown]
r"""
## Several grids at once

Keep the bins wide, but use several grids, each moved a little. A grid is called a **tiling**, and its
cells are **tiles**. A state lies in exactly one tile of each tiling. Those are its **active** tiles.

Two states that are close share most of their active tiles, so what we learn about one will reach the
other. But unless they are very close, they do not share all of them, so we can still tell them apart.

How far should each tiling move? Its **offset** is measured in tile widths. With $T$ tilings, we move
in steps of $1 / T$. If every variable moved equally, the tilings would line up along a diagonal, and
learning would spread mostly that way. So the variables move 1, 3, 5, ... steps at a time. A move by a
whole tile gives the same grid again, so only the remainder counts. For tiling $t$ and variable $i$,
both counted from 0:

$$\text{offset}[t, i] = \frac{\text{the remainder of } \; t \, (2i + 1) \; \text{ divided by } T}{T}.$$

| With $T = 4$ | variable 0 | variable 1 |
| --- | --- | --- |
| **tiling 0** | 0 | 0 |
| **tiling 1** | 1/4 | 3/4 |
| **tiling 2** | 2/4 | 2/4, because 6 ÷ 4 leaves 2 |
| **tiling 3** | 3/4 | 1/4, because 9 ÷ 4 leaves 1 |
"""

# %% ask="tiles-offset"

# %% [markdown]
r"""
### Exercise: `tile_offsets`

Both arguments are integers, 1 or more. Return the offsets as a NumPy array of floats, with a row per
tiling and a column per variable.
"""

# %% exercise="tile_offsets" points=1

# %% [markdown] why="tile_offsets"
r"""
**Why it works.** `np.outer` multiplies each tiling's number by each odd number, as two loops would.
When $T$ is a power of 2, the multiples of an odd number leave every remainder exactly once. So along
each variable, the tilings' edges are evenly spread, though in a different order.
"""

# %%
pictures.tilings(tile_offsets(4, 2), point=(2.4, 1.6))

# %% [markdown]
r"""
The black square is the range of two variables, and the dot is one state. Its four active tiles are
large, but the area that they all share is small. An offset moves a grid left and down, so it needs
one extra tile along each variable to cover the square. We give tiling 0 the extra tiles too, so that
all tilings have the same size.

## Finding the active tiles

Every tile of every tiling gets its own row number. For one tiling:

1. **Clip** each value to its range: use `low` if it is below `low`, and `high` if it is above `high`.
2. Find its **position**, in tile widths from `low`. The range is `num` widths long, so this is
   `(value - low) / (high - low) * num`.
3. Add the tiling's offset for that variable, and round down. This **digit** is from 0 to `num`.
4. Combine the digits as in lesson 02, with sizes of `num + 1`. Multiply each digit by its **stride**,
   and add. The first stride is 1, and each later one is the product of the sizes before it. (Lesson 02
   said "weight", but that word has another job here.)
5. Add the number of tiles in all the earlier tilings.

For example, take the ranges $(0, 4)$ and $(-1, 1)$, with `num_bins = (2, 4)`. The sizes are 3 and 5,
so the strides are 1 and 3, and a tiling has 15 tiles. The observation $[1.5, 0.1]$ has the positions
0.75 and 2.2.

| Tiling | Offsets | Position + offset | Digits | Row |
| --- | --- | --- | --- | --- |
| 0 | 0, 0 | 0.75, 2.2 | 0, 2 | $0 + 3 \times 2 = 6$ |
| 1 | 0.5, 0.5 | 1.25, 2.7 | 1, 2 | $1 + 3 \times 2 + 15 = 22$ |
"""

# %% ask="tiles-rows"

# %% [markdown]
r"""
### Exercise: `active_tiles`

`observation` is an array of floats, `ranges` holds `(low, high)` pairs, and `num_bins` holds integers. Each has
one entry per variable, and there may be any number of variables. `offsets` is an array with a row per
tiling and a column per variable. Return a NumPy array of **integers**: the active tile's row in each
tiling, in order. Change nothing that you were given.

Two loops will pass the check, but this runs several times in every step of training. The later cells
take seconds, and not minutes, if you loop over the variables only. `offsets[:, i]` holds variable
`i`'s offset in all the tilings, and `.astype(int)` rounds down a whole array of numbers that are not
negative.
"""

# %% exercise="active_tiles" points=3

# %% [markdown] why="active_tiles"
r"""
**Why it works.** `rows` has an entry per tiling, so each pass of the loop adds one variable's digit to
all of them. A clipped position is from 0 to `num` and an offset is below 1, so no digit is larger
than `num`, and no two tiles share a row. When the loop ends, `stride` has grown to the size of a whole
tiling. The tiling's number is simply one more digit.
"""

# %% [markdown]
r"""
## Values from weights

Each tile has a **weight** for each action. A state's value is the *sum* of its active tiles' weights:

$$Q(s, a; \mathbf{w}) = \sum_{\text{active tiles } j} w[j, a].$$

| `weights` | action 0 | action 1 |
| --- | --- | --- |
| **tile 0** | 1 | 2 |
| **tile 1** | 3 | −1 |
| **tile 2** | 0.5 | 4 |
| **tile 3** | 2 | 6 |

If tiles 0 and 2 are active, the two values are $1 + 0.5 = 1.5$ and $2 + 4 = 6$.

Values are now computed, and not stored. This is **function approximation**. Think of a state as a long
list of **features** $\mathbf{x}(s)$, one per tile, which are 1 for the active tiles and 0 for all the
others. The value is then the sum of each weight times its feature, so this kind is called **linear**.
A Q table is the special case with one tiling.

### Exercise: `tile_values`

`weights` is an array with a row per tile and a column per action. `tiles` is an array of different
row numbers. Return a NumPy array with one value per action, and leave `weights` as it is.
"""

# %% exercise="tile_values" points=1

# %% [markdown] why="tile_values"
r"""
**Why it works.** `weights[tiles]` picks the active rows, and `axis=0` adds down each column. We never
build the long list of features, since its zeros add nothing. So the cost depends on the number of
tilings, and not on the number of tiles.
"""

# %% [markdown]
r"""
## The semi-gradient update

Lesson 03 moved one cell towards its target. Now there is no such cell, so which weights should move?
We want to reduce the squared error, $\frac{1}{2} \delta^2$, where $\delta = \text{target} - Q(s, a;
\mathbf{w})$ is the TD error. The **gradient** $\nabla Q$ lists, for each weight, how fast $Q$ grows as
that weight grows. If the target is a fixed number, the error falls fastest when each weight moves in
proportion to

$$\delta \; \nabla Q(s, a; \mathbf{w}).$$

For a sum, the gradient is simple. It is 1 for each weight in the sum, and 0 for every other weight. So
the $T$ active weights all move equally. To make the *value* move the fraction $\eta$ of the way, as
before, they share the step:

$$w[j, a] \leftarrow w[j, a] + \frac{\eta}{T} \, \delta \qquad \text{for each active tile } j.$$

In truth the target is not fixed, because the next state's values come from the same weights. We ignore
that part of the gradient, and so this is called a **semi-gradient** update. We want the earlier guess
to move towards the later one, and not the later one to move back to meet it.

Try it on the weights above, with $\eta = 0.25$ and $\gamma = 0.9$. With tiles 0 and 2 active, the agent
takes action 0, earns 1, and arrives where tiles 1 and 3 are active.

1. The next values are $[5, 5]$, so the target is $1 + 0.9 \times 5 = 5.5$.
2. The value was 1.5, so $\delta = 4$.
3. Each of the two weights grows by $0.25 / 2 \times 4 = 0.5$, to 1.5 and 1.

The value is now 2.5, a quarter of the way from 1.5 to 5.5.
"""

# %% ask="tiles-neighbour"

# %% [markdown]
r"""
### Exercise: `semi_gradient_update`

`tiles` and `next_tiles` are arrays with one row number per tiling, and they may have rows in common.
Work out one TD error from the weights as they are now, and then change `weights` *in place*. There is
nothing to return. Use your `tile_values`, and lesson 03's
`td_target(reward, next_values, gamma, terminated)`, which is imported.
"""

# %% exercise="semi_gradient_update" points=3

# %% [markdown] why="semi_gradient_update"
r"""
**Why it works.** The error belongs to the sum, so it is computed once, before any weight changes.
Without the division, 8 tilings and $\eta = 0.5$ would move the value 4 times as far as its target. The
error would then be 3 times as large, with the other sign, and would grow at each visit. With one
tiling, this is exactly lesson 03's update.
"""

# %% [markdown]
r"""
## Watch it generalise

Before a whole task, learn something whose true values we know: a wave, $\sin x$. Each sample is an
episode of one step, from a random $x$, whose reward is the height of the wave there. Three learners
get the same samples:

- a table with 6 wide bins;
- a table with 48 narrow bins;
- 8 tilings, whose tiles are as wide as the wide bins.
"""

# %% ask="tiles-wave"

# %%
learners = {"6 wide bins": (6, 1), "48 narrow bins": (48, 1), "8 tilings": (6, 8)}
moments = [1, 3, 10, 30, 100, 300, 1000]
places = np.linspace(0, 6, 200, endpoint=False)


def learn_wave(num, num_tilings, seed):
    """Return the learned values at all the `places`, at each of the `moments`."""
    offsets, weights = tile_offsets(num_tilings, 1), np.zeros((num_tilings * (num + 1), 1))
    tiles = [active_tiles(np.array([x]), [(0, 6)], [num], offsets) for x in places]
    learned = []
    for count, i in enumerate(np.random.default_rng(seed).integers(200, size=1000), start=1):
        semi_gradient_update(weights, tiles[i], 0, np.sin(places[i]), tiles[i], True, 0.5, 1.0)
        if count in moments:
            learned.append([tile_values(weights, active)[0] for active in tiles])
    return learned


waves = {name: np.array([learn_wave(*one, s) for s in range(10)]) for name, one in learners.items()}
pictures.lines(
    {name: runs[0, 3] for name, runs in waves.items()} | {"the true wave": np.sin(places)},
    "x",
    "value after 30 samples (one seed)",
    x=places,
    alt="The true wave, and what each of the three learners makes of it after 30 samples.",
)
pictures.bands(
    {name: np.abs(runs - np.sin(places)).mean(axis=2) for name, runs in waves.items()},
    "samples (log scale)",
    "mean size of the error",
    x=moments,
    xscale="log",
    alt="The error of each of the three learners, against the number of samples.",
)

# %% reveal="tiles-wave"

# %% [markdown]
r"""
### Question: width and number

1. What decides how far one update reaches: the width of the tiles, or the number of tilings? Along
   one variable, what decides how far apart the places are at which the value can change?
2. With 4 variables, compare 8 tilings of `num_bins = (6, 6, 6, 6)` with a table of 48 bins per
   variable. How many rows does each need?
"""

# %% [markdown] question="widths" points=2
r"""
1. The width decides the reach: an update changes only states that share a tile, so they are less than
   one width away along each variable. Two states differ once any tiling has an edge between them.
   Along a variable, those edges are one width divided by the number of tilings apart.
2. The tilings need 8 × 7⁴ = 19,208 rows. The table needs 48⁴ = 5,308,416, which is 276 times as many.
   The saving has a price: the tilings cannot give every small cell a value of its own.

**Marking guide**

- 0.5 points: says that the width of the tiles decides how far an update reaches.
- 0.5 points: says that the number of tilings, with the width, decides the detail.
- 0.5 points: gets 19,208 rows for the tilings.
- 0.5 points: gets 5,308,416 rows for the table.

Accept 8 × 6⁴ = 10,368, which leaves out the extra tile, and 49⁴ for the table.
"""

# %% [markdown]
r"""
## An agent

This agent has the same two methods as lesson 05's `Agent`, so any of our loops can train it. It is
always greedy. Its weights start at 0, and our rewards will never be positive. So trying an action
usually lowers its value, and the actions that have not been tried nearby soon look best. This is
exploring by **optimistic initial values**.

Its settings come in a `TileSettings`, with the fields `ranges`, `num_bins`, `num_tilings`, `eta` and
`gamma`.

### Exercise: `TileAgent`

| Method | Must |
| --- | --- |
| `__init__` | set `self.weights` to a NumPy array of zeros (floats), with a row for every tile of every tiling, and `num_actions` columns; keep whatever else you will need |
| `tiles_of` | return the observation's active tiles, with the offsets from `tile_offsets` |
| `get_action` | return the action of highest value, as an integer; in a tie, the first, as `argmax` gives; `episode` is not used |
| `update_q_function` | apply one semi-gradient update to `self.weights` |

Take every setting from `settings`. The check goes through the methods in order, so you can write one
at a time.
"""

# %% exercise="TileAgent" points=4

# %% [markdown] why="TileAgent"
r"""
**Why it works.** It is lesson 05's `Brain`, with several rows in place of one. The offsets never
change, so `__init__` computes them once. `eta` is passed on as it is, because the update already
shares it among the tiles. Nothing here knows which task it will meet.
"""

# %% [markdown]
r"""
## MountainCar

A weak car in a valley must reach a flag on the hill to its right. It can get there only by first
driving up the slope on its left. It observes its position and velocity, and has three actions: left, no
push and right. Each step earns −1, and an episode is stopped after 200 steps, so *shorter* is better.

We use the tiles of Sutton and Barto's Example 10.1: 8 tilings, with tiles an eighth of each range
wide. That makes 648 rows. We compare it with one tiling of small tiles, which is a table with 625 rows.
(`replace` makes a copy of the settings with some fields changed.)
"""

# %% ask="tiles-car"

# %%
car = TileSettings(((-1.2, 0.6), (-0.07, 0.07)), num_bins=(8, 8), num_tilings=8, eta=0.5, gamma=1.0)
car_table = replace(car, num_bins=(24, 24), num_tilings=1)


def drive(agent, seed, episodes=100, limit=200):
    """Train `agent` on MountainCar, and return the length of each episode."""
    env, lengths = gym.make("MountainCar-v0", max_episode_steps=limit), []
    for episode in range(episodes):
        observation, _ = env.reset(seed=seed if episode == 0 else None)
        steps, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            action = agent.get_action(observation, episode)
            following, reward, terminated, truncated, _ = env.step(action)
            agent.update_q_function(observation, action, reward, following, terminated)
            observation, steps = following, steps + 1
        lengths.append(steps)
    return lengths


drivers, drives = [], {"8 tilings": [], "a table": []}
for seed in pictures.with_progress(range(5), "Seeds"):
    drivers.append(TileAgent(car, 3))
    drives["8 tilings"].append(drive(drivers[-1], seed))
    drives["a table"].append(drive(TileAgent(car_table, 3), seed))
pictures.bands(
    {name: np.reshape(curves, (5, 10, 10)).mean(axis=2) for name, curves in drives.items()},
    "episodes of training",
    "mean length of the last 10 (steps)",
    x=range(10, 101, 10),
    alt="MountainCar's episode lengths during training, for 8 tilings and for a table.",
)

# %% reveal="tiles-car"

# %% [markdown]
r"""
With −1 a step and $\gamma = 1$, a value is minus the number of steps still to go. Here is that
number, as one of your agents estimates it. The agent still expects fewer steps than it really needs,
because its estimates started at 0. Sutton and Barto draw the same thing in their Figure 10.1.
"""


# %%
def steps_to_go(observation):
    return -max(tile_values(drivers[0].weights, drivers[0].tiles_of(observation)))


pictures.heat_maps(
    {"after 100 episodes": steps_to_go},
    car.ranges,
    labels=("position (the flag is at 0.5)", "velocity", "estimated steps to go"),
    alt="Estimated steps to go: highest at rest in the valley, and near 0 all along the right.",
)

# %% [markdown]
r"""
### Question: reading the map

1. The floor of the valley is near position −0.5. Why is the estimate higher for a car at rest there
   than for one at rest near −1, which is further from the flag?
2. The estimate is near 0 at the bottom right, where the car would be just below the flag, and
   rolling left at full speed. Is the flag really so few steps away? Explain that number.
"""

# %% [markdown] question="slopes" points=2
r"""
1. A car at rest on the floor must first swing up a slope to gain energy. A car high on the left slope
   has already done that, and can use the way down to gain the speed that it needs.
2. No. It would have to cross the valley and come back. The car has never been in that corner, or near
   it, so those tiles still have their starting weights of 0. Generalisation reaches only one tile width.

**Marking guide**

- 1 point: says that the car on the slope has height, or energy, that the other must still gain.
- 1 point: says that the estimate near 0 is wrong, because those tiles were hardly ever visited.
"""

# %% [markdown]
r"""
## CartPole, for 10,000 steps

Lesson 10's best agent runs off the track, on average within 2,000 steps. To do better, an agent must
see the cart, and must train on episodes that are long enough for a slow drift to end in a fall. We make two
more choices, in a **subclass**: a class that takes all its methods from your `TileAgent`, except the one
that it writes again. There, `super()` calls your version.

- **The reward is −1 for a fall, and otherwise 0.** Leaving the track counts as a fall. There is no +1
  for lasting, because the agent cannot see the clock. With $\gamma = 1$, a value then estimates minus
  the probability of ever falling.
- **Each step is also learned in a mirror,** with left and right swapped: all four numbers change sign,
  and the action becomes the other one.

Nothing tells the agent which way to push, or that the middle of the track is good.
"""


# %%
class Balancer(TileAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        reward = -1.0 if terminated else 0.0
        super().update_q_function(observation, action, reward, next_observation, terminated)
        super().update_q_function(-observation, 1 - action, reward, -next_observation, terminated)


pole = TileSettings(
    ranges=((-0.8, 0.8), (-3.0, 3.0), (-0.21, 0.21), (-3.0, 3.0)),
    num_bins=(1, 3, 3, 4),
    num_tilings=32,
    eta=0.2,
    gamma=1.0,
)
task = Recipe(max_steps=5000, success_steps=5000, streak_goal=10, max_episodes=400)

# %% [markdown]
r"""
These settings came from a search over several hundred. The tiles are very wide: along the cart's
position, one tile is a third of the track. In lesson 10, one bin meant that a variable was ignored.
Here it does not, because each tiling has an edge at a different place. The detail comes from the 32
tilings. The position is clipped at ±0.8 m, so beyond that the agent knows only which side it is on.

The loop is lesson 06's. The full `task` stops after 10 episodes in a row that last 5,000 steps. That
is 25 times lesson 06's limit, so even a few episodes are a lot of experience. To keep your wait
short, this first run stops after 3. It may still take ten seconds or more.
"""

# %%
environment = Environment(replace(task, streak_goal=3), seed=3)
environment.agent = Balancer(pole, 2)
pictures.lines(
    {"your agent": environment.run().lengths},
    "episode",
    "episode length (steps, log scale)",
    yscale="log",
    alt="The length of each training episode of one agent, from about 10 steps up to the limit.",
)

# %% [markdown]
r"""
Expect some short episodes after long ones. Each fall lowers some values, and with tiles this wide, that
can change the policy far from where the fall happened.

Now a test, with no more learning, and for twice as long as any training episode. Beside your agent is
lesson 10's, from the same start. A line ends where its episode ends, and the dotted lines are the
ends of the track.
"""

# %%
from qpole.experiments.playing import capstone_policy


def cart_positions(policy, limit=10_000):
    env, positions = gym.make("CartPole-v1", max_episode_steps=limit), []
    observation, _ = env.reset(seed=1)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, _ = env.step(policy(observation))
        positions.append(observation[0])
    return positions


pictures.lines(
    {
        "your tiles": cart_positions(lambda seen: environment.agent.get_action(seen, 0)),
        "lesson 10's table": cart_positions(capstone_policy(seed=0)),
    },
    "step",
    "cart position (m)",
    levels=[-2.4, 2.4],
    alt="The cart's position during one test of each agent. Dotted lines mark the track's ends.",
)

# %% [markdown]
r"""
After this short training, most agents pass the test, but not all. Change `seed=3`, and run both cells
again. One run proves little, so `tile_sweep` trains a compiled copy of this agent on the full `task`,
with seeds that the search did not use, and tests each agent twice.

Let us also undo three of our choices, one at a time. To hide the cart, we give its two variables
ranges that they never reach, so that clipping always gives the same value. The 200-step episodes are
lesson 06's.
"""

# %%
from qpole.experiments.tile_sweeps import tile_sweep

seeds = range(5000, 5020)
hidden_cart = replace(pole, ranges=((100, 101), (100, 101), *pole.ranges[2:]))
sweeps = {
    "the full task": tile_sweep(pole, task, seeds, tests=2),
    "cart hidden": tile_sweep(hidden_cart, task, seeds, tests=2),
    "one tiling": tile_sweep(replace(pole, num_tilings=1), task, seeds, tests=2),
    "200-step episodes": tile_sweep(pole, Recipe(max_episodes=400), seeds, tests=2),
}
pictures.seed_dots(
    {
        "episodes of training (400 at most)": {name: s.episodes for name, s in sweeps.items()},
        "tests that last 10,000 steps (%)": {name: 100 * s.held for name, s in sweeps.items()},
    },
    alt="Episodes of training, and the share of long tests passed, for the agent and 3 variants.",
)

# %% [markdown]
r"""
### Question: what did it take?

1. The agents with 200-step episodes have the same tiles, and stop training sooner. Use your figure to
   say how they do in the long test, and explain why.
2. The agent with one tiling is given all four variables too. Why does it fail? Think about which
   angles share one of its tiles.
"""

# %% [markdown] question="balance" points=2
r"""
1. Far fewer of their tests last 10,000 steps. Some failures take longer than 200 steps: the cart drifts
   off the track, or the pole falls late. In short episodes these earn no −1, so training stops
   before the agent has had a reason to correct them.
2. One tiling is a table with very wide bins. Every angle from −0.07 to 0.07 is in one bin, so near the
   upright it cannot tell which way the pole leans. The detail came from the other tilings' edges.

**Marking guide**

- 0.5 points: reads from their figure how the agents with short episodes do in the long test.
- 0.5 points: says that short episodes hide the failures that take longer, such as a slow drift.
- 1 point: says that one tiling's tiles hold states that need different actions.

Mark against the student's own figure, whose details vary. For the second item, accept that a drift is
not punished, that the states of a long test are not visited, or that these agents train for far fewer
steps. For the last, also accept that one tiling can hardly tell where the cart is.
"""

# %% [markdown]
r"""
## Recap

- Tile coding describes a state by one tile from each of several tilings. Wide tiles generalise, and
  many tilings give detail.
- A value is a sum of weights. The semi-gradient update treats the target as fixed, and shares the step
  among the active tiles.
- An agent learns to avoid only the failures that it can see, and that its training lets happen.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 9.3 and
9.4 for semi-gradients and linear methods, 9.5.4 for tile coding, and 10.1 for MountainCar. Their step
size $\alpha$ is our $\eta / T$. They use SARSA there, whose target matches ours when the agent is greedy.

We still had to choose the tiles, and their number multiplies with each variable.
In [lesson 15](15_dqn.ipynb), a network learns its own features.
"""
