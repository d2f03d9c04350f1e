# %% [markdown]
r"""
# Lesson 15: A deep Q-network

Tiles let an agent generalise, but *we* chose the tiles, and their number multiplies with each new
variable. A camera image has thousands of variables. A **neural network** learns its own features
instead. In 2015, Q-learning with a network learned to play Atari games from the screen. That agent
was called a **deep Q-network**, or **DQN**. You will build a small one, with nothing but NumPy.

**By the end you can:**

- compute a network's values and its gradient, and test the gradient;
- build a DQN, with experience replay and a target network, and train it in lesson 06's loop;
- take a method apart, and say which parts an experiment shows to matter.

You need lesson 14's semi-gradient update, and the chain rule for derivatives.
"""

# %% setup=true
from dataclasses import replace

import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import DQNSettings, Environment, Network, decide_action, make_network

# %% [markdown]
r"""
## A network in place of the table

The network takes an observation, and gives one value per action: just what a row of the table held.
Between its inputs and its values is a **hidden layer** of *units*. These are the features, and they
have weights of their own, so they can change.
"""

# %%
pictures.network_diagram()

# %% [markdown]
r"""
Each unit takes a weighted sum of the inputs, and adds a constant, its **bias**. (This is not the
bias of lessons 08 and 12.) If the result is negative, the unit gives 0, and we say that it is *off*. This
rule is called a **ReLU**, for *rectified linear unit*. Without it, the values would be sums of sums,
which can only be a straight-line function of the inputs.

We work on many observations at once. A **batch** $X$ is an array with one observation in each row:

$$H = \max(X W_1 + b_1, \; 0) \qquad \qquad Q = H W_2 + b_2.$$

$X W_1$ is a matrix product, written `@` in NumPy. The bias is added to every row, and the maximum is
taken entry by entry. A network is a list of four arrays, `[w1, b1, w2, b2]`. Here is a tiny one,
with 2 inputs, 2 hidden units and 2 actions.
"""

# %%
tiny = [
    np.array([[1.0, -1.0], [0.5, 0.25]]),  # w1: a row per input, a column per hidden unit
    np.array([0.0, -0.5]),  # b1: one per hidden unit
    np.array([[0.5, -1.0], [2.0, 3.0]]),  # w2: a row per hidden unit, a column per action
    np.array([0.0, 1.0]),  # b2: one per action
]

# %% [markdown]
r"""
For the input $[1, 2]$:

1. The sums are $1 \times 1 + 2 \times 0.5 + 0 = 2$ and $1 \times (-1) + 2 \times 0.25 - 0.5 = -1$.
2. After the ReLU, the hidden layer is $[2, 0]$. The second unit is off.
3. The values are $2 \times 0.5 + 0 \times 2 + 0 = 1$ and $2 \times (-1) + 0 \times 3 + 1 = -1$.
"""

# %% ask="dqn-forward"

# %% [markdown]
r"""
### Exercise: `forward_pass`

`network` is `[w1, b1, w2, b2]`, of any sizes that fit together. `inputs` is a two-dimensional array,
with a row per observation. Return two NumPy arrays, $H$ and then $Q$. Each has a row per
observation. Change nothing that you were given.
"""

# %% exercise="forward_pass" points=2

# %% [markdown] why="forward_pass"
r"""
**Why it works.** One matrix product computes every unit's sum for every observation, so there is no
loop. NumPy adds a bias to each row by itself. `np.maximum` compares entry by entry, while `np.max`
would look for the largest entry. The values get no ReLU, because a fall makes them negative.
"""

# %% [markdown]
r"""
## Which way should each weight move?

Suppose that row $i$ of a batch of $n$ comes with the action $a_i$ that was taken, and a target
$y_i$. The **loss** says in one number how far the values are from their targets:

$$L = \frac{1}{n} \sum_i \frac{1}{2} \big( Q[i, a_i] - y_i \big)^2.$$

The **gradient** says, for each weight, how fast $L$ grows as that weight grows. To reduce the loss,
we move every weight a little *against* its gradient. This is **gradient descent**. As in lesson 14,
the targets count as fixed numbers.

The chain rule gives the gradient, if we go through the network backwards. That is called
**backpropagation**. The last column follows `tiny` with the input $[1, 2]$, action 0 and target 0.5.

| Gradient for | Is | Because | Example |
| --- | --- | --- | --- |
| the values, $D$ | $(Q[i, a_i] - y_i) / n$ at each $[i, a_i]$, and 0 elsewhere | only the action taken is in the loss | $[0.5, 0]$ |
| $W_2$ | $H^\top D$ | a weight matters as much as the input that it carries | $[[1, 0], [0, 0]]$ |
| $b_2$ | the sum of the rows of $D$ | a bias is a weight whose input is always 1 | $[0.5, 0]$ |
| the hidden sums, $E$ | $D W_2^\top$, but 0 wherever $H$ is 0 | a unit acts through its weights, unless it is off | $[0.25, 0]$ |
| $W_1$ | $X^\top E$ | as for $W_2$ | $[[0.25, 0], [0.5, 0]]$ |
| $b_1$ | the sum of the rows of $E$ | as for $b_2$ | $[0.25, 0]$ |

$H^\top$ is $H$ **transposed**, with its rows and columns swapped: `hidden.T` in NumPy. The lines for
$W_2$ and $b_2$ are lesson 14's rule, error times feature. Take care with the sign. Lesson 14 used
target minus value, and added the step. Here we use value minus target, and subtract it. The result is
the same. Only the way back to $W_1$ is new.
"""

# %% ask="dqn-gradient"

# %% [markdown]
r"""
### Exercise: `loss_gradients`

`network` and `inputs` are as before. `actions` is an array of integers and `targets` is an array of
floats, each with one entry per row of `inputs`. Return a list of four NumPy arrays: the gradients
for `w1`, `b1`, `w2` and `b2`, each with the shape of its own array. Do not change the network. Use
your `forward_pass`.

To pick one entry from each row of an array, give both lists of indices: `array[[0, 1], [1, 0]]`
holds `array[0, 1]` and `array[1, 0]`. You can assign to it too.
"""

# %% exercise="loss_gradients" points=4

# %% [markdown] why="loss_gradients"
r"""
**Why it works.** `d_values` is $D$, and `d_sums` is $E$. The division by $n$ happens once, in $D$,
and every later line inherits it. A product such as `hidden.T @ d_values` multiplies input by error
for each row of the batch, and adds the rows up, in one step. `hidden > 0` is the slope of the ReLU:
1 where the unit is on, and 0 where it is off.
"""

# %% [markdown]
r"""
A wrong gradient raises no error, and the network may even learn a little. So always test one against
the definition of a slope. Move a single weight up and down by a tiny $h$, and see how the loss
changes. This is a **finite difference**:

$$\text{gradient} \approx \frac{L(w + h) - L(w - h)}{2h}.$$
"""


# %%
def loss(network, inputs, actions, targets):
    taken = forward_pass(network, inputs)[1][np.arange(len(actions)), actions]
    return np.mean((taken - targets) ** 2) / 2


rng = np.random.default_rng(0)
trial = make_network(4, 8, 2, rng)  # 4 inputs, 8 hidden units, 2 actions
examples = rng.normal(size=(5, 4)), rng.integers(2, size=5), rng.normal(size=5)

h = 1e-5
for name, array, yours in zip(("w1", "b1", "w2", "b2"), trial, loss_gradients(trial, *examples)):
    slopes = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        array[index] += h
        above = loss(trial, *examples)
        array[index] -= 2 * h
        below = loss(trial, *examples)
        array[index] += h
        slopes[index] = (above - below) / (2 * h)
    print(f"{name}: all {array.size} slopes agree:", np.allclose(yours, slopes, atol=1e-6))

# %% [markdown]
r"""
That took two passes through the network for *each* weight. Backpropagation gets them all from one
pass forwards and one backwards.

Now watch gradient descent work. This network has one input and one output, and learns a wave.
"""

# %%
places = np.linspace(-3, 3, 61).reshape(-1, 1)
wave = np.sin(places[:, 0] * 1.5)
fitted = make_network(1, 32, 1, np.random.default_rng(0))
curves = {"the targets": wave}
for step in range(1, 3001):
    slopes = loss_gradients(fitted, places, np.zeros(61, dtype=int), wave)
    fitted = [array - 0.03 * slope for array, slope in zip(fitted, slopes)]
    if step in (300, 1000, 3000):
        curves[f"after {step} steps"] = forward_pass(fitted, places)[1][:, 0]
pictures.lines(
    curves,
    "input",
    "output",
    x=places[:, 0],
    alt="The network's output starts almost straight, and bends until it follows the wave.",
)

# %% [markdown]
r"""
The output is made of straight pieces, with a corner wherever a unit turns on. Nobody chose those
places, as we chose the edges of tiles. Learning moved them.

## Targets for a batch

An agent is not given its targets. It makes them as you did in lesson 03: the reward plus the
discounted value of the best next action, or the reward alone if the episode terminated. With
$\gamma = 0.9$:

| Reward | Next values | Terminated | Target |
| --- | --- | --- | --- |
| 1 | $[4, 10]$ | no | $1 + 0.9 \times 10 = 10$ |
| −1 | $[2, 5]$ | yes | −1 |

### Exercise: `batch_targets`

`rewards` is an array of numbers and `terminated` is an array of booleans, each with one entry per
transition. `next_values` has a row per transition and a column per action. Return a one-dimensional
NumPy array of the targets. Change nothing that you were given. It runs at every step, so try to
do without a loop.
"""

# %% exercise="batch_targets" points=1

# %% [markdown] why="batch_targets"
r"""
**Why it works.** `axis=1` takes the maximum along each row, so each transition gets its own best next
value. `np.where` is an `if` for every entry. Many programs multiply the future by `1 - terminated`
instead, which gives the same numbers.
"""

# %% [markdown]
r"""
## Two new dangers

**The network forgets.** An update to a table changes one cell, and an update to tiles changes a small
area. An update to a network can change the values *everywhere*. Steps that follow each other are
very alike, so a network that learns only from the latest step fits the present moment, and loses
what it knew about the rest.

The solution is **experience replay**. We keep past transitions in a memory, and learn from a random
batch of them at each step. A rare event, such as a fall, is then used many times. Old transitions
came from an older policy, but Q-learning is off-policy, so it can still use them.

### Exercise: `ReplayMemory`

A transition is a tuple, `(observation, action, reward, next_observation, terminated)`. The memory
does not need to look inside it.

| Method | Must |
| --- | --- |
| `__init__` | start empty, and keep what you will need; `capacity` is at least 1 |
| `add` | store one transition, and keep only the latest `capacity` of them |
| `sample` | return a list of `size` stored transitions, drawn with `rng`, and leave the memory as it is |

Each draw is independent, and every stored transition is equally likely. So a batch may hold the same
transition twice, and `size` may be larger than the number stored. `sample` is never called on an
empty memory. For example, with capacity 3, after adding A, B, C and D, `sample(4)` might give
`[C, B, C, D]`, but never A.
"""

# %% exercise="ReplayMemory" points=2

# %% [markdown] why="ReplayMemory"
r"""
**Why it works.** The list is in order of age, so the oldest is at position 0. We draw *positions*,
because `rng.choice` would try to turn a list of transitions into one array. Independent draws let
learning begin at the very first step. Deleting from the front of a list moves all the other entries,
so a memory of millions would overwrite its oldest entry in place instead.
"""

# %% [markdown]
r"""
**The target moves.** The target uses the same weights that we are changing. Raising a state's value
may also raise the next state's, and so raise the target.

Here is the smallest example. There is one weight, $w$. One state has the value $w$, and the next has
the value $2w$. The reward between them is 0, with $\gamma = 0.9$ and $\eta = 0.1$. From $w = 1$, the
target is $0.9 \times 2 = 1.8$, so $w$ becomes $1 + 0.1 \times (1.8 - 1) = 1.08$.
"""

# %% ask="dqn-runaway"

# %% [markdown]
r"""
If we replay that step, and never the steps that follow it, nothing corrects the second value. Three
things came together. The two states share a weight (function approximation). The target uses an
estimate (bootstrapping). And we update one step again and again, but not the steps that the policy
would take next (off-policy learning). Sutton and Barto call them the **deadly triad**, because
together they can make values grow without limit. A DQN has all three.

Its defence is a **target network**: a copy of the network, with weights $\mathbf{w}^-$, that is used
only for the targets.

$$y = r + \gamma \max_{a'} Q(s', a'; \mathbf{w}^-).$$

The copy is renewed from time to time. In between, the targets stay fixed, as the wave above did. So a
value cannot raise its own target until the next copy. This often makes learning more stable, though
it is no guarantee.

## The agent

One more thing needs care. The pole falls at an angle of 0.21, while the velocities reach 2 or 3. A
weight's gradient is proportional to its input, so weights on small inputs learn slowly. We therefore
divide each variable by its usual size, its `scale`.
"""

# %%
settings = DQNSettings()
for field, value in vars(settings).items():
    print(f"settings.{field} = {value}")

# %% [markdown]
r"""
### Exercise: `DQNAgent`

It has the same two methods as lesson 05's `Agent`. Its `__init__` is written for you: keep it as it
is. Observations are NumPy arrays, which you must not change. **Both networks must only ever see
observations divided by `self.scale`.** Take every setting from `self.settings`.

**`get_action`** returns an ε-greedy action, as an integer, by the values of `self.network`. The
imported `decide_action(values, epsilon, rng)` does the choosing. ε is `epsilon` in every episode, so
`episode` is not used. `forward_pass` needs a batch, and `np.array([x])` is a batch that holds only `x`.

**`update_q_function`** does five things, in this order:

1. Add the transition to `self.memory`.
2. Sample `batch_size` transitions, and make five arrays from them: the observations, the actions, and
   so on. `zip(*batch)` turns a list of transitions into those five groups.
3. Compute the targets, with next values from `self.target_network`.
4. From each array of `self.network`, subtract `eta` times its gradient.
5. Add 1 to `self.steps`. If that is now a multiple of `copy_every`, make `self.target_network` a copy
   of `self.network`. Later changes to the network must not reach the copy.

Use only the memory's `add` and `sample`. The check puts a memory of its own in that place.
"""

# %% exercise="DQNAgent" points=5

# %% [markdown] why="DQNAgent"
r"""
**Why it works.** The step that has just happened gets no special treatment: it goes into the memory,
and may be drawn like any other. The targets are plain numbers by the time that `loss_gradients` sees
them, which makes this a semi-gradient. `part -= ...` changes each array in place. For that very
reason the target network needs its own arrays: `self.network.copy()` would make a new list of the
*same* arrays, and the two networks would silently be one.
"""

# %% [markdown]
r"""
## The same loop

Lesson 05 promised that you could swap the table for a network, and leave the loop untouched. Here is
lesson 06's `Environment`, with its own reward and its own stop rule. One line is new.
"""

# %%
recipe = Recipe(max_episodes=200)
environment = Environment(recipe, seed=0)
environment.agent = DQNAgent(settings, 2, np.random.default_rng(0))  # the new line
lengths = environment.run().lengths
pictures.lines(
    {"your DQN": lengths},
    "episode",
    "episode length (steps)",
    levels=[recipe.success_steps],
    alt="The length of each training episode of one DQN agent.",
)

# %% [markdown]
r"""
Most runs reach ten successes in a row within 100 episodes, where the table needed about 160. A few
runs have not reached it after 200. The comparison with the table is not fair: the DQN learns from 32
transitions at each step, and has a different γ. Your curve may differ from a friend's even with the
same seed, because tiny differences in rounding grow during training.

Lesson 05's value map was made of squares. Here are the network's values, with the cart at rest in
the middle of the track.
"""


# %%
def values_at(pole):
    observation = np.array([0, 0, *pole])
    return forward_pass(environment.agent.network, np.array([observation / settings.scale]))[1][0]


pictures.heat_maps(
    {"push left": lambda pole: values_at(pole)[0], "push right": lambda pole: values_at(pole)[1]},
    ranges=[(-0.21, 0.21), (-2, 2)],
    labels=("pole angle (rad)", "pole angular velocity (rad/s)", "value"),
    alt="The value of each push, over the pole's angle and angular velocity. Both change smoothly.",
)

# %% [markdown]
r"""
There are no squares, and no blank areas. The network gives a value for every state, even one that it
has never been near. That does not make the value right.

## Take it apart

Which of a DQN's parts really matter? In an **ablation**, we take away
one part at a time, and keep everything else the same.

- **No replay:** the memory holds one transition, so every batch is the latest step.
- **No target network:** the copy is renewed at every step, so it always equals the network.
- **No scaling:** every variable is divided by 1.

Every agent trains for 40 episodes, with no early stop. There are 10 seeds for each, so the cell
may take a minute.
"""

# %% ask="dqn-parts"

# %%
variants = {
    "the whole DQN": settings,
    "no replay": replace(settings, capacity=1),
    "no target network": replace(settings, copy_every=1),
    "no scaling": replace(settings, scale=(1, 1, 1, 1)),
}


def learning_curve(settings, seed, episodes=40):
    trainer = Environment(Recipe(), seed)
    trainer.agent = DQNAgent(settings, 2, np.random.default_rng(seed))
    return [trainer.train_episode(episode) for episode in range(episodes)]


runs = {}
for number, (name, variant) in enumerate(variants.items(), 1):
    seeds = pictures.with_progress(range(10), f"Part {number} of {len(variants)}, {name}")
    runs[name] = [learning_curve(variant, seed) for seed in seeds]
pictures.bands(
    {name: np.reshape(curves, (10, 8, 5)).mean(axis=2) for name, curves in runs.items()},
    "episodes of training",
    "mean length of the last 5 (steps)",
    x=range(5, 41, 5),
    ylim=(0, 205),
    alt="Learning curves of the whole DQN, and of the three variants.",
)
scores = {name: np.mean(curves, axis=1) for name, curves in runs.items()}
pictures.seed_dots(
    {"mean length of all 40 episodes (steps)": scores},
    alt="Each seed's mean episode length, for the whole DQN and the three variants.",
)

# %% reveal="dqn-parts"

# %% [markdown]
r"""
### Question: what did the ablation show?

1. Choose the change that did the most harm in your figures. Give its mean beside that of the whole
   DQN, and explain why it harms learning.
2. A classmate looks at these figures and says: "So DQN does not need a target network." What can you
   conclude from this experiment, and what can you not? Give two limits.
3. "No replay" changed two things at once: the transitions in a batch are recent, and there is only one
   of them. Describe a run that would help to tell these two effects apart.
"""

# %% [markdown] question="ablation" points=4
r"""
1. In my figure, the mean length without replay is about 45 steps, against about 130. Each fall is learned
   from only once, and the many similar steps that follow it change the same weights, so it is soon
   forgotten.
2. On CartPole, with these settings and 40 episodes, we saw no benefit from the target network. But 10
   seeds that differ so widely can miss even a difference of 25 steps. And we tried only one easy
   task, with one
   small network and γ = 0.9. On another task, the values may grow without limit.
3. Use `capacity=32`. A batch then holds many different transitions, but all are recent. If that is as
   bad as `capacity=1`, then it is the old transitions that matter.

**Marking guide**

- 0.5 points: gives the mean of the most harmful change beside that of the whole DQN.
- 0.5 points: explains why that change harms learning.
- 1 point: draws a conclusion about the target network that fits their figures, for this task only.
- 0.5 points: gives one limit of the experiment.
- 0.5 points: gives a second, different limit of the experiment.
- 1 point: describes a run that separates recent transitions from a single transition.

Mark against the student's own figures, which vary. Over many seeds, removing replay and removing
scaling do about equal harm, and removing the target network helps a little. Limits include few seeds,
one task, short training, and settings that were not varied. The run may use a small memory, or a
large memory with `batch_size=1`.
"""

# %% [markdown]
r"""
### Question: table, tiles or network?

1. Your DQN learns from transitions that an older policy produced. Why is its target still right?
   SARSA (lesson 08) uses the value of the action that was really taken next, in place of the max. If
   we stored that action too, why would SARSA's target be wrong?
2. For each of the three ways to hold values, say which states' values one update can change.
3. Give one reason to choose tiles over a network for a new task, and one reason to choose a network.
"""

# %% [markdown] question="approximators" points=3
r"""
1. The reward and the next state depend only on the state and the action, whichever policy chose it.
   The max then uses today's best action. SARSA's stored next action came from the old policy, so its
   target would follow that policy, and not today's.
2. In a table, the states in one bin. With tiles, the states that share an active tile, which are all
   nearby. In a network, possibly every state.
3. With a few variables, tiles are cheap to compute, and we decide how far one update reaches. With
   many variables, as in an image, there would be far too many tiles, and a
   network can find out which combinations matter.

**Marking guide**

- 0.5 points: says that Q-learning's target does not depend on the policy that acted.
- 0.5 points: says that SARSA's stored next action comes from an old policy.
- 1 point: says that an update reaches one bin, nearby states with tiles, and any state with a network.
- 0.5 points: gives a sound reason to choose tiles.
- 0.5 points: gives a sound reason to choose a network.
"""

# %% [markdown]
r"""
## Recap

- A network computes action values from features that it learns. Backpropagation gives the gradient,
  and finite differences test it.
- A DQN is Q-learning with a network, a replay memory and a target network. Its target is still the
  one that you wrote in lesson 03, and its loop is the one from lesson 06.
- An ablation over several seeds shows which parts matter, for the task and settings that you tried.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): section 9.7 for
networks, 11.2 and 11.3 for the example with $w$ and $2w$ and the deadly triad, and 16.5 for DQN. They
write $\alpha$ for our $\eta$. The Atari agent is from Mnih and others, "Human-level control through
deep reinforcement learning", *Nature*, 2015. It has more layers, and a step size that adapts for
each weight.

That is the course. Libraries such as PyTorch and JAX compute gradients for you, and you now know what
they compute. A good next step is chapter 13 of Sutton and Barto, where an agent learns its policy
directly.
"""
