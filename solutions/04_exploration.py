# %% [markdown]
r"""
# Lesson 04: Trying something new

You have a café that you like, so you go there every day, and so you never find out that the one
next door is better. A learner that always does what looks best has the same problem: its table
improves only for the actions that it takes. It must sometimes **explore**, and try something else,
as well as **exploit** what it knows.

**By the end you can:**

- show how always exploiting gets stuck;
- write an ε-greedy choice, and a schedule that explores less over time;
- compare schedules by what they gain and what they cost.
"""

# %% setup=true
import numpy as np

from qpole import check, explain, hint, pictures
from qpole.reference import update_q_table

# %% [markdown]
r"""
## Stuck on a bandit

A **bandit** is the simplest task with a choice in it: a slot machine with several arms. There is
one state, an episode is one pull, and the action is which arm to pull. Ours has three arms, which
pay 1, 2 and 3 on average, give or take some noise.

A **greedy** agent always takes the action with the highest value. `np.argmax(values)` finds it: it
returns the *position* of the largest number, and the first such position if there is a tie.

**Predict.** The table starts at zero. How many pulls will a greedy agent need to find the best arm?
"""

# %%
PAYOUTS = [1.0, 2.0, 3.0]


def play_bandit(choose, seed, pulls=300):
    """Return the arms pulled and the values learned, when `choose` picks each arm."""
    rng = np.random.default_rng(seed)
    table, arms = np.zeros((1, 3)), []
    for episode in range(pulls):
        arm = int(choose(table[0], episode, rng))
        reward = rng.normal(PAYOUTS[arm], 0.3)
        update_q_table(table, 0, arm, reward, 0, True, 0.5, 0.99)  # every pull terminates
        arms.append(arm)
    return arms, table[0]


arms, learned = play_bandit(lambda values, episode, rng: np.argmax(values), seed=0)
print("pulls of each arm:", np.bincount(arms, minlength=3))
print("learned values:   ", learned.round(2))

# %% [markdown]
r"""
It never does. The first arm paid more than zero, so it looked best, so it was pulled again, 300
times over. The values of the other two are wrong, and nothing will ever correct them.

Had the table started at 10, every pull would have been a let-down, and even a greedy agent would have
tried all three arms. Starting values that are too high are called **optimistic**. They help, but
only until they have worn off.

## ε-greedy

A cure that lasts is a little randomness. With probability $\varepsilon$ ("epsilon"), pick among
*all* $n$ actions at random. Otherwise be greedy. So

$$P(\text{the greedy action}) = 1 - \varepsilon + \frac{\varepsilon}{n}, \qquad P(\text{each other action}) = \frac{\varepsilon}{n}.$$

With three actions and $\varepsilon = 0.3$, each gets 0.1 from exploring, and the greedy one gets the
remaining 0.7 as well: 0.8, 0.1 and 0.1.

You have two tools for this. `rng.random()` draws a number evenly from $[0, 1)$. `rng.integers(0, n)`
draws one of the whole numbers $0, \dots, n - 1$.

### Exercise: `decide_action`

`values` is one row of the table: an array with a value per action, of any length and sign. Return
an action's number, as an integer.

- With probability `epsilon`, it is any action, each equally likely.
- Otherwise it is an action of the highest value. Break ties however you like.
- Take all randomness from `rng`, and leave `values` as it is.
"""

# %% exercise="decide_action" points=3

# %% [markdown] why="decide_action"
r"""
**Why it works.** A uniform draw falls below `epsilon` with probability `epsilon` exactly: never at
0, and always at 1. Exploring includes the best action, which keeps the code simple and only means
that the agent strays a little less often than $\varepsilon$. Here we want `argmax`, the action,
where the target in lesson 03 wanted `max`, its value.
"""

# %% [markdown]
r"""
Does your function give the 0.8, 0.1 and 0.1 that we worked out?
"""

# %%
rng = np.random.default_rng(0)
choices = [int(decide_action(np.array([5.0, 2.0, 1.0]), 0.3, rng)) for _ in range(10_000)]
print((np.bincount(choices) / len(choices)).round(2))

# %% [markdown]
r"""
## A schedule

Exploring has a price, and on CartPole it is high: a few random pushes can topple a pole that the
agent knew how to hold. So we explore a lot at first, when the table is only noise, and less as it
improves. A rule for $\varepsilon$ over time is called a **schedule**. Ours is

$$\varepsilon = \frac{\text{start}}{\text{episode} + 1},$$

with episodes counted from 0. The recipe starts at 0.5, which gives 0.5, 0.25, 0.167, 0.125, and so
on. Within an episode, $\varepsilon$ does not change.

### Exercise: `epsilon_at`

`episode` is a whole number, 0 or more, and `start` is from 0 to 1. Return that episode's
$\varepsilon$.
"""

# %% exercise="epsilon_at" points=1

# %% [markdown] why="epsilon_at"
r"""
**Why it works.** The `+ 1` makes episode 0 divide by 1 and not by 0. It needs its brackets, since
division binds tighter than addition. The function keeps no counter of its own, so calling it at
every step does not make $\varepsilon$ fall any faster.
"""

# %% [markdown]
r"""
Here it is beside three other schedules. The last is ours slowed down, so that ε drops once every 20
episodes.
"""

# %%
schedules = {
    "greedy": lambda episode: 0.0,
    "constant 0.5": lambda episode: 0.5,
    "ours": lambda episode: epsilon_at(episode, 0.5),
    "ours, 20× slower": lambda episode: epsilon_at(episode // 20, 0.5),
}
pictures.lines(
    {name: [schedule(episode) for episode in range(300)] for name, schedule in schedules.items()},
    "episode",
    "ε",
    alt="Four schedules. Ours drops to almost zero within 30 episodes; the slower one steps down.",
)

# %% [markdown]
r"""
**Predict.** We let 100 agents play the bandit with each schedule. After 300 pulls, which schedule
will be pulling the best arm most often?
"""


# %%
def following(schedule):
    return lambda values, episode, rng: decide_action(values, schedule(episode), rng)


shares = {}
for name, schedule in schedules.items():
    pulled = np.array([play_bandit(following(schedule), seed)[0] for seed in range(100)])
    shares[name] = 100 * (pulled == 2).mean(axis=0)
    print(f"{name:17} best arm in {shares[name][-50:].mean():3.0f}% of the last 50 pulls")

pictures.lines(
    shares,
    "episode",
    "agents pulling the best arm (%)",
    alt="The slower schedule ends highest. Constant 0.5 levels off near 67%, and ours creeps up to it.",
)

# %% [markdown]
r"""
Your figures may differ by a few points, and if you break ties at random, a third of your greedy
agents will be lucky. The slow schedule wins by far, and the recipe's own does badly here.

### Question: too much and too little

1. The constant schedule soon knows the best arm, yet it levels off near 67%. Use the formula above
   to explain that number. Then say why our schedule does no better on the bandit.
2. On CartPole, an episode is not one choice but up to 200. Why might our schedule be enough there?
"""

# %% [markdown] question="schedules" points=2
r"""
1. It never stops exploring, so the best arm's chance is at most 1 − 0.5 + 0.5 / 3 = 0.67. Our
   schedule has the opposite fault. It is nearly greedy within a few pulls, so many agents settle on
   a poor arm before they have tried the best one enough.
2. ε applies at every step but falls only once per episode, so each episode brings tens or hundreds
   of chances to explore, where the bandit has one.

*Marking guide: 1 point for both the calculation and "stops exploring too soon". 1 point for the
many steps per episode. Accept also that falls lower the values of tried actions, which makes
untried ones look better.*
"""

# %% [markdown]
r"""
## Recap

- A greedy agent can stay wrong for ever, because it never tests its beliefs.
- ε-greedy takes a random action with probability $\varepsilon$, and a best one otherwise.
- A schedule trades early discovery against late mistakes. No schedule suits every task.

You now have every part of a learner. [Lesson 05](05_agent.ipynb) puts them together.
"""
