# %% [markdown]
r"""
# Lesson 04: Trying something new

You have a café that you like, so you go there every day, and so you never find out that the one
next door is better. A learner that always does what looks best has the same problem: its table
improves only for the actions that it takes. It must sometimes **explore**, and try something else,
as well as **exploit** what it knows.

**By the end you can:**

- say what happens to an agent that always exploits;
- write an ε-greedy choice, and a schedule that explores less over time;
- compare schedules by what they gain and what they cost.
"""

# %% setup=true
import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import update_q_table

# %% [markdown]
r"""
## A bandit

A **bandit** is the simplest task with a choice in it. Think of a machine with several levers, called
*arms*. You pull one arm, and the machine pays a reward. There is one state, an episode is one pull,
and the action is which arm to pull. Our arms 0, 1 and 2 pay 1, 2 and 3 on average, with a little
random noise. Those averages are the true values $Q^*$, and the agent does not know them.

A **greedy** agent always takes the action with the highest estimate $Q$. `np.argmax(values)` finds it: it
returns the *position* of the largest number, and the first such position if there is a tie.
"""

# %% ask="greedy-bandit"

# %%
PAYOUTS = [1.0, 2.0, 3.0]


def play_bandit(choose, seed, pulls=300, first_guess=0.0):
    """Return the arms pulled and the values learned, when `choose` picks each arm."""
    rng = np.random.default_rng(seed)
    table, arms = np.full((1, 3), first_guess), []
    for episode in range(pulls):
        arm = int(choose(table[0], episode, rng))
        reward = rng.normal(PAYOUTS[arm], 0.3)
        update_q_table(table, 0, arm, reward, 0, True, 0.5, 0.99)  # terminated, η, γ
        arms.append(arm)
    return arms, table[0]


def greedy(values, episode, rng):
    return np.argmax(values)


arms, learned = play_bandit(greedy, seed=0)
print("pulls of each arm:", np.bincount(arms, minlength=3))
print("learned values:   ", learned.round(2))

# %% reveal="greedy-bandit"

# %% [markdown]
r"""
What if the table starts at 10, far above every true value? Such starting values are called
**optimistic**.
"""

# %% ask="optimistic-start"

# %%
optimistic_arms, _ = play_bandit(greedy, seed=0, first_guess=10.0)
print("the first 20 pulls:", optimistic_arms[:20])
print("pulls of each arm: ", np.bincount(optimistic_arms, minlength=3))

# %% [markdown]
r"""
Each early reward is lower than the agent expected, so even a greedy agent tries every arm. That
works very well here. But we had to know what "too high" is, and the effect ends once the estimates
have come down.

## ε-greedy

A little randomness keeps the agent exploring for as long as we want. With probability $\varepsilon$ ("epsilon"), pick
among *all* $n$ actions at random. Otherwise be greedy. This is the **ε-greedy** policy:

$$P(\text{the greedy action}) = 1 - \varepsilon + \frac{\varepsilon}{n}, \qquad P(\text{each other action}) = \frac{\varepsilon}{n}.$$

With three actions and $\varepsilon = 0.3$, each gets 0.1 from exploring, and the greedy one gets the
remaining 0.7 as well: 0.8, 0.1 and 0.1.
"""

# %% ask="greedy-chance"

# %% [markdown]
r"""
You have two tools for writing it in code. `rng.random()` draws a number from 0 up to, but not including, 1.
`rng.integers(0, n)` draws one of the whole numbers $0, \dots, n - 1$.

### Exercise: `decide_action`

`values` is one row of the table: an array with a value per action, of any length and sign. Return
an action's number, as an integer.

- With probability `epsilon`, it is any action, each equally likely.
- Otherwise it is an action of the highest value. If several share that value, any of them will do.
- Take all randomness from `rng`, and leave `values` as it is.
"""

# %% exercise="decide_action" points=3

# %% [markdown] why="decide_action"
r"""
**Why it works.** A uniform draw falls below `epsilon` with probability `epsilon` exactly: never at
0, and always at 1. Exploring includes the best action, which keeps the code simple and only means
that the chance of a non-greedy action is below $\varepsilon$. Here we want `argmax`, the action,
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

Exploring has a price, and on CartPole it is high: random pushes can drop a pole that the agent
knew how to hold. So we explore a lot at first, when the table is only noise, and less as it
improves. A rule for $\varepsilon$ over time is called a **schedule**. Ours is

$$\varepsilon = \frac{\text{start}}{\text{episode} + 1},$$

with episodes counted from 0. The recipe starts at 0.5, which gives 0.5, 0.25, 0.167, 0.125, and so
on. Within an episode, $\varepsilon$ does not change.
"""

# %% ask="schedule-value"

# %% [markdown]
r"""
### Exercise: `epsilon_at`

`episode` is a whole number, 0 or more, and `start` is from 0 to 1. Return that episode's
$\varepsilon$.
"""

# %% exercise="epsilon_at" points=1

# %% [markdown] why="epsilon_at"
r"""
**Why it works.** The `+ 1` makes episode 0 divide by 1 and not by 0. It needs its brackets, since
Python divides before it adds. The function keeps no counter of its own, so calling it at
every step does not make $\varepsilon$ fall any faster.
"""

# %% [markdown]
r"""
## Comparing schedules

Here is our schedule beside three others. The last is ours made slower, so that ε drops once every
20 episodes. (`//` divides and rounds down.)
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
One agent could be lucky, so we let 200 play the bandit with each schedule. Each has its own seed,
and a table that starts at zero. In a tie, we let the first arm win, as `np.argmax` does.
"""

# %% ask="best-schedule"


# %% shown_with="schedules"
def following(schedule):
    head_start = np.array([2e-6, 1e-6, 0])  # too small to matter, except in a tie

    def choose(values, episode, rng):
        return decide_action(values + head_start, float(schedule(episode)), rng)

    return choose


shares, curves = {}, {}
for name, schedule in schedules.items():
    pulled = np.array([play_bandit(following(schedule), seed)[0] for seed in range(200)])
    best = 100 * (pulled == 2)  # a row per agent: 100 for each pull of the best arm, else 0
    shares[name] = best.mean(axis=0)
    curves[name] = best.reshape(200, 30, 10).mean(axis=2)  # averages over 10 pulls at a time
    print(f"{name:17} best arm in {shares[name][-50:].mean():3.0f}% of the last 50 pulls")

pictures.bands(
    curves,
    "episodes played",
    "pulls of the best arm (%)",
    x=range(10, 301, 10),
    alt="How often each schedule pulls the best arm. The final levels are printed above.",
)

# %% reveal="best-schedule"

# %% [markdown]
r"""
**How to read a band.** Each line is a mean over 200 agents, and 200 others would give a slightly
different line. The band is a *95% confidence interval*: it shows where the mean of very many agents
probably lies. A gap between two lines that is small beside their bands may be only luck. Your own
numbers may differ from a friend's for the same reason.

### Question: too much and too little

1. Use the ε-greedy formula to explain the level at which the curve "constant 0.5" becomes flat. Then
   explain the gap between "ours" and "ours, 20× slower".
2. On CartPole, an episode is not one choice but up to 200. Why might our schedule be enough there?
"""

# %% [markdown] question="schedules" points=2
r"""
1. It never stops exploring, so the best arm's chance is at most 1 − 0.5 + 0.5 / 3 = 0.67. Our
   schedule has the opposite fault. It is nearly greedy within a few pulls, so many agents stay with
   a poor arm before they have tried the best one enough. The slower one gives them time to find it.
2. ε applies at every step but falls only once per episode, so each episode brings tens or hundreds
   of chances to explore, where the bandit has one.

**Marking guide**

- 0.5 points: works out that a constant ε of 0.5 picks the best arm at most 67% of the time.
- 0.5 points: says that our schedule stops exploring before many agents find the best arm.
- 1 point: gives a sound reason why our schedule can be enough on CartPole.

The usual reason is that each episode has many steps. Accept also that the random starting values,
or falls, which lower the values of tried actions, make untried actions look better. Accept that
CartPole needs no ε at all: the recipe does learn with ε = 0, a little more slowly.
"""

# %% [markdown]
r"""
## Recap

- A greedy agent can stay wrong for ever, because it never tests its beliefs.
- Optimistic starting values make it try each action, for a while.
- ε-greedy takes a random action with probability $\varepsilon$, and a best one otherwise.
- A schedule balances early discovery against late mistakes. No schedule suits every task.
- Q-learning is off-policy, so it can act ε-greedily and still learn the values of the best policy.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 2.1
to 2.3 for bandits and ε-greedy, and 2.6 for optimistic starting values.

You now have every part of a learner. [Lesson 05](05_agent.ipynb) puts them together.
"""
