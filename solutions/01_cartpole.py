# %% [markdown]
r"""
# Lesson 01: The cart and the pole

You can balance a long stick on your hand, although you could not write down how you do it. In this
course you will build a program that learns the same skill by trying and failing. Nobody will tell it
the physics, or which way to push. This kind of learning is called **reinforcement learning**. First
we need to meet the task, and to know how well one can do *without* learning.

**By the end you can:**

- describe the loop between an agent and its environment;
- read an observation and take an action in a Gymnasium environment;
- tell an episode that *terminated* from one that was *truncated*;
- write a policy by hand, and measure it against a random one.

**You will meet four kinds of task.**

| Task | What to do | Graded? |
| --- | --- | --- |
| **Exercise** | Write code, and then run the `check` below it. It tells you what is wrong, if anything is. | yes |
| **Question** | Double-click YOUR ANSWER HERE, and type your answer over it. | yes |
| **By hand** | Work out a small example on paper. Put the result in place of `None`, and run the cell. Several results go in brackets, such as `(1, 2)`. | no |
| **Predict** | Choose an answer *before* an experiment: put its letter, such as `"a"`, in place of `None`. The `reveal` after the experiment replies. A wrong prediction costs nothing. | no |

If an exercise is too hard, run `hint("lean_policy")`, with the exercise's name, in a new cell. Each
exercise has three hints. After those, `explain("lean_policy")` shows that one answer.
"""

# %% setup=true
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal

# %% [markdown]
r"""
## The task

A pole stands on a cart, and can swing freely. The cart runs on a track. Fifty times a second,
something must decide whether to push the cart left or right. It cannot choose to do nothing.
"""

# %%
pictures.cartpole_diagram()

# %% [markdown]
r"""
Every task in reinforcement learning has the same form. An **agent** and its **environment** take
turns, and the agent tries to collect as much **reward** as it can.
"""

# %%
pictures.agent_loop()

# %% [markdown]
r"""
| Word | Meaning | In CartPole |
| --- | --- | --- |
| **agent** | whoever decides | your code |
| **environment** | everything else | the cart, the pole and gravity |
| **observation** | what the agent is told | four numbers |
| **action** | what the agent does | 0 (push left) or 1 (push right) |
| **step** | one action and its result | 0.02 seconds |
| **reward** | a number that scores a step | 1 for every step |
| **episode** | the steps from a start to an end | one attempt at balancing |

The library Gymnasium supplies the environment. `reset` starts an episode, with the pole almost
upright. The start is slightly random, and a **seed** is a number that decides it: the same seed always
gives the same start.
"""

# %%
env = gym.make("CartPole-v1", max_episode_steps=200)
observation, info = env.reset(seed=0)
print(observation.round(3))

# %% [markdown]
r"""
`reset` returns a pair. We never need the second part, `info`. The first part is a NumPy array:

| Index | Variable | Unit | Positive means |
| --- | --- | --- | --- |
| 0 | cart position | m | right of the centre |
| 1 | cart velocity | m/s | moving right |
| 2 | pole angle | rad | leaning right |
| 3 | pole angular velocity | rad/s | swinging right |

Angles are in radians (rad), and 0.1 rad is about 6 degrees. So this pole leans 0.046 rad to the
left, which is under 3 degrees.
"""

# %% ask="read-observation"

# %% [markdown]
r"""
A description of the situation is called a **state**. A state is **Markov** if it holds everything
that affects what happens next, so that the past can tell you nothing more. A photograph of a ball
in the air is not Markov: you need an earlier photograph to know where the ball is going.

In many tasks the observation shows only part of the state. Here we are lucky. These four numbers
and the push decide the next four numbers exactly, so CartPole's observation is a Markov state.

## Taking a step

`env.step(action)` applies one push, and moves time on by one step.
"""

# %% ask="push-right"

# %%
observation, info = env.reset(seed=0)
for step in range(1, 201):
    observation, reward, terminated, truncated, info = env.step(1)
    print(f"step {step}: angle {observation[2]:6.3f}   {terminated=}   {truncated=}")
    if terminated or truncated:
        break

# %% reveal="push-right"

# %% [markdown]
r"""
`step` returns five things: the next observation, the reward, two flags, and `info`. Each flag is
`True` or `False`, and either can end the episode.

- **`terminated`** means that the task itself is over. The pole has tipped more than 12 degrees
  (0.209 rad), or the cart is more than 2.4 m from the centre. We call either one *a fall*.
- **`truncated`** means that *we* stopped it, at our limit of 200 steps. The pole may be fine.

After either, you must `reset` before you step again. The difference may seem small now, but in
lesson 03 it changes what the agent learns.
"""

# %% ask="two-flags"

# %% [markdown]
r"""
## A policy by hand

A **policy** is a rule that picks an action for each observation. In mathematics it is written
$a = \pi(o)$, with $o$ for the observation, $a$ for the action and $\pi$ ("pi") for the policy. In
Python it is a function. When a stick on your hand leans to one side, you move your hand to that
side. So let us try this:

$$\pi(o) = \begin{cases} 1 & \text{if the pole's angle is above } 0 \\ 0 & \text{otherwise.} \end{cases}$$

### Exercise: `lean_policy`

`observation` is an array of the four numbers above. Return the integer 1 if the pole's angle is
above zero, and otherwise 0. For example, `[0.5, 0.5, -0.1, 0.5]` gives 0, and so does an angle of
exactly zero. (In the `def` line, `: np.ndarray` and `-> int` are labels for the reader. Python does
not enforce them.)
"""

# %% exercise="lean_policy" points=1

# %% [markdown] why="lean_policy"
r"""
**Why it works.** The angle is the third number, so its index is 2. When it is positive the pole
leans right, and pushing right moves the cart back underneath it. Giving the number a name before
testing it costs a line, and no reader then has to look up what index 2 means.
"""

# %% [markdown]
r"""
## Playing an episode

To judge a policy, we let it play. Every program in this course is built on the loop in the picture above:
*observe, act, observe what that did*, until the episode ends.

### Exercise: `run_episode`

1. Start the episode with `env.reset(seed=seed)`.
2. Call `policy(observation)` on the latest observation to get an action, and pass that to
   `env.step`.
3. Repeat until `terminated` or `truncated` is true. The environment has its own time limit, so do
   not add one.

`policy` is a function, such as `lean_policy`. Return the number of steps taken, counting the last
one. For the episode above, where we always pushed right, that would be 8.
"""

# %% exercise="run_episode" points=3

# %% [markdown] why="run_episode"
r"""
**Why it works.** Each `step` overwrites `observation`, so the policy always sees the newest one.
The counter goes up before the flags are tested, so the final step is counted. Both flags end the
loop: with only `terminated`, it would run past the time limit, for ever if the pole never fell.
We count steps and do not add up rewards, which would give the same number only because CartPole
happens to pay 1 a step.
"""

# %% [markdown]
r"""
## How good is it?

A score means little without a **baseline**, something simple to compare it with. Ours is a policy
that tosses a coin. One episode could be luck, so each policy plays 200, from different starts.
(`lambda observation: ...` is a short way to write a function of `observation`.)
"""

# %% ask="lean-length"

# %%
from qpole.experiments.supervision import Supervised


def play(policy, seed):
    """Call your run_episode, but stop it if a mistake keeps it going after one episode."""
    return run_episode(Supervised(env, "run_episode", episodes=1), policy, seed)


rng = np.random.default_rng(0)  # a source of random numbers, with a seed of its own
policies = {
    "coin toss": lambda observation: int(rng.integers(2)),
    "lean": lambda observation: int(lean_policy(observation)),
}
lengths = {}
for name, policy in policies.items():
    lengths[name] = [play(policy, seed) for seed in range(200)]
    print(f"{name}: mean {np.mean(lengths[name]):.0f} steps, best {max(lengths[name])}")

pictures.histograms(
    lengths,
    "episode length (steps)",
    "episodes",
    alt="Histograms of the episode lengths of the two policies, whose means are printed above.",
)

# %% reveal="lean-length"

# %% [markdown]
r"""
Now watch one episode of each policy, the coin first.
"""

# %%
pictures.film(policies["coin toss"], seed=3)
pictures.film(policies["lean"], seed=3)

# %% [markdown]
r"""
To understand the second film, we record the angle of the pole at each step.
"""

# %%
angles = []


def lean_and_record(observation):
    angles.append(observation[2])
    return int(lean_policy(observation))


play(lean_and_record, seed=3)
pictures.lines(
    {"lean policy": angles},
    "step",
    "pole angle (rad)",
    levels=[-0.209, 0, 0.209],
    alt="The angle swings from side to side, wider each time, until it reaches the limit.",
)

# %% [markdown]
r"""
### Question: why does leaning fail?

The dotted lines mark upright and the two limits. In two or three sentences, explain why the swings
grow. Which other number in the observation could help, and how would you use it?
"""

# %% [markdown] question="swings" points=2
r"""
The policy keeps pushing until the angle has crossed zero, so the pole arrives upright while still
swinging fast and overshoots, further each time. The angular velocity would help: it tells a pole
that is falling from one that is already on its way back. Pushing right when *angle plus some
angular velocity* is positive would brake before the pole is upright.

**Marking guide**

- 1 point: says that the pole overshoots, because the policy reacts too late or ignores its speed.
- 1 point: names the angular velocity, with a way of using it to brake early.

Accept pushing by the sign of the angular velocity alone, which also lasts far longer than leaning.
"""

# %% [markdown]
r"""
## Recap

- An agent and an environment take turns: an action, then a reward and an observation.
- A state is Markov if the past adds nothing to it. CartPole's observation is such a state.
- An episode ends when it is `terminated` (a fall) or `truncated` (the time limit).
- A policy picks an action for each observation. Judge it over many episodes, beside a baseline.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 1.1
and 1.3 for the ideas, 3.1 for the loop and Markov states, and 3.3, whose Example 3.4 is this task.

We could go on improving the rule by hand, but then *we* would be doing the learning. The next five
lessons build an agent that finds a rule for itself. Save this notebook, and open
[lesson 02](02_discretize.ipynb).
"""
