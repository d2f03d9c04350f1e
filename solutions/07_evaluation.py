# %% [markdown]
r"""
# Lesson 07: What does one run prove?

Suppose that you change the learning rate, train again, and finish 40 episodes sooner. Have you
improved anything? You cannot tell until you know how much two runs differ when you change *nothing*.
This lesson turns training into measurement, and then puts our own recipe to the test.

**By the end you can:**

- smooth a learning curve, and test an agent fairly;
- put an interval around a median;
- compare two recipes over many seeds, and say when a difference is real.
"""

# %% setup=true
import math
from collections.abc import Sequence

import gymnasium as gym
import numpy as np

from qpole import Recipe, check, explain, hint, pictures, sweep
from qpole.reference import Brain, Environment, run_episode

# %% [markdown]
r"""
## Two seeds, two stories

Raw learning curves jump about too much to compare. A **moving average** slides a window of $w$
values along the data, and takes the mean at each position:

$$m_i = \frac{x_i + x_{i+1} + \dots + x_{i+w-1}}{w}.$$

With a window of 2, the values $[10, 20, 60, 30]$ give $[15, 40, 45]$.

### Exercise: `moving_average`

`values` is a list of numbers, and `window` is from 1 to its length. Return a list or array with the
mean of each *full* window, in order. There are `len(values) - window + 1` of them.
"""

# %% exercise="moving_average" points=2

# %% [markdown] why="moving_average"
r"""
**Why it works.** The last full window starts at `len(values) - window`, and `range` needs one more
than that. Python lets a slice run off the end without complaint, so going further would quietly
divide a short sum by the full window, and make every curve droop at its end.
"""

# %%
trainers = {seed: Environment(Recipe(), seed) for seed in (7, 11)}
curves = {f"seed {seed}": trainer.run().lengths for seed, trainer in trainers.items()}
print({name: len(lengths) for name, lengths in curves.items()})
pictures.lines(
    {name: moving_average(lengths, 20) for name, lengths in curves.items()},
    "first episode of the window",
    "mean length of 20 episodes (steps)",
    alt="Seed 7 climbs quickly and stops. Seed 11 wanders up and down for hundreds of episodes.",
)

# %% [markdown]
r"""
The code and the recipe are the same, yet one run stops after 81 episodes and the other after 507.
Either alone would mislead you.

## A thousand seeds

`sweep(recipe, seeds)` trains one agent per seed. It gives exactly the episodes that `Environment`
would, but it is compiled to machine code. The first call on a computer takes some seconds to
compile, and later ones are quick.

Its result has one entry per seed in each of `episodes` (how many it trained for), `solved` and
`lengths`. With `evaluate_steps`, each agent also sits a test, which we come to shortly.

A few runs take far longer than the rest, and would drag a mean up. So we use the **median**, the
middle value, and **percentiles**: 5% of the runs lie below the 5th percentile, and 5% above the
95th.
"""

# %%
runs = sweep(Recipe(), seeds=range(1000), evaluate_steps=200)
print("5th percentile, median, 95th:", np.percentile(runs.episodes, [5, 50, 95]).round())
print(f"{runs.solved.mean():.1%} reached 10 successes in a row")
pictures.histograms(
    {"default recipe": runs.episodes},
    "episodes until the stop",
    "seeds",
    alt="Most runs stop between 100 and 250 episodes, with a long tail to the right.",
)

# %% [markdown]
r"""
## "Ten in a row" is not "solved"

Nearly every run reaches its streak. But the agent was still changing during those ten episodes, and
we gave it hundreds of chances to get lucky. A fair test is different in three ways: the table is
**frozen**, the agent is **greedy**, and the episodes are **new**.

### Exercise: `evaluate`

Play one episode on `env` for each seed in the list `seeds`, in order, and return their mean length.
If they last 3, 4 and 11 steps, that is 6.

- Always take the action with the highest value in the observation's row. `brain.q_table` and
  `brain.digitize_state(observation)` are all that you need.
- Do not explore, and do not change the table.

`run_episode(env, policy, seed)` from lesson 01 is imported for you.
"""

# %% exercise="evaluate" points=2

# %% [markdown] why="evaluate"
r"""
**Why it works.** A frozen, greedy brain is just a policy, so lesson 01's loop can play it. We read
the table directly because `decide_action` always has some chance of exploring. The seeds are an
argument so that every agent can sit the same exam.
"""

# %% [markdown]
r"""
The sweep above gave each of its agents such a test, of 100 episodes, and kept the results in
`runs.greedy_means`.

**Predict.** What share of the agents average 195 steps or more?
"""

# %%
print(f"{np.mean(runs.greedy_means >= 195):.0%} of the agents average 195 steps or more.")

worst = int(np.argmin(np.where(runs.solved, runs.greedy_means, np.inf)))
unlucky = Environment(Recipe(), seed=worst)
print(f"Seed {worst} ended its training with", unlucky.run().lengths[-10:])
mean = evaluate(unlucky.agent.brain, unlucky.env, list(range(100)))
print(f"Your test gives it a mean of {mean:.0f} steps.")

# %% [markdown]
r"""
About three agents in ten fail the test that they seemed to have passed, and a few fail it badly.

## How sure is a median?

Another 1,000 seeds would give a slightly different median. A **95% confidence interval** is a range,
worked out from the runs, by a method that catches the true median at least 95 times in 100.

There is a neat one for medians. Each run falls below the true median with probability one half,
like a coin toss. In $n$ tosses, the number of heads is within $0.98 \sqrt{n}$ of $n / 2$ about 95%
of the time. So with

$$k = \left\lfloor \frac{n}{2} - 0.98 \sqrt{n} \right\rfloor$$

(the brackets mean "round down"), we are 95% sure that at least $k$ runs lie below the true median,
and at least $k$ above it. The interval runs from the $k$-th smallest to the $k$-th largest.

With the 12 values 10, 20, …, 120, we get $k = \lfloor 6 - 3.39 \rfloor = 2$. The second smallest is
20 and the second largest is 110. Twelve runs say very little.

### Exercise: `median_interval`

`values` is a list of at least 8 numbers, in any order. Return the pair `(low, high)`: the $k$-th
smallest and the $k$-th largest, where the smallest of all counts as the first. Leave the list as it
is.
"""

# %% exercise="median_interval" points=2

# %% [markdown] why="median_interval"
r"""
**Why it works.** `sorted` makes a copy, where `values.sort()` would reorder the caller's list. The
$k$-th smallest has index `k - 1`, and the $k$-th largest has index `n - k`, so each end leaves out
the same number of values. The method uses only the order of the runs, so the long tail does not
disturb it.
"""

# %%
for n in (10, 100, 1000):
    print(f"{n:4} seeds:", median_interval(runs.episodes[:n].tolist()))

# %% [markdown]
r"""
The interval narrows as seeds are added, though the runs themselves are as spread out as ever. It
says how well we know the *recipe*, not what the next run will do. Notice that the interval from 100
seeds misses the median of all 1,000, which was 163. Up to one interval in twenty will miss.

## One change at a time

Our recipe comes from Yutaro Ogawa's book on deep reinforcement learning, with two corrections to
its training. The book adds the next state's value even after a fall, and its counter demands 196
steps where it means 195. `Recipe.book()` restores both.

We kept its other choices, and some of them are odd:

- A fall on steps 195 to 200 earns +1. With `success_steps=200`, only one on the very last step does.
- The +1 depends on a clock that the state does not hold, so it lands on whichever row the agent
  happens to be in. `success_reward=0` removes it.
- The proof that Q-learning reaches the true values assumes that every action keeps being tried, that
  η shrinks over time, and that the state holds all that matters for the future.
  Our η is constant, and our bins throw detail away.

Apart from the book's, each recipe below changes one thing. One change is new. The physics is the same
in a mirror, so we can negate all four numbers, swap the action, and learn from that step too: that
is **mirroring**. We use the first 500 seeds, so the default's median shifts a little. This cell
takes about ten seconds.

**Predict.** Which changes will help? Write down a guess for each before you run it.
"""

# %%
narrow_angle = ((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-2.0, 2.0))
recipes = {
    "default": Recipe(),
    "the book": Recipe.book(),
    "success needs 200 steps": Recipe(success_steps=200),
    "no +1 at the end": Recipe(success_reward=0),
    "η = 0.2": Recipe(eta=0.2),
    "no exploration": Recipe(epsilon_start=0),
    "5 bins": Recipe(num_bins=(5, 5, 5, 5)),
    "angle bins on ±0.21": Recipe(ranges=narrow_angle),
    "mirroring": Recipe(mirror=True),
}
speed, passing = {}, {}
for name, recipe in recipes.items():
    trial = sweep(recipe, range(500), evaluate_steps=200)
    low, high = median_interval(trial.episodes.tolist())
    speed[name] = (np.median(trial.episodes), low, high)
    share = np.mean(trial.greedy_means >= 195)
    margin = 1.96 * math.sqrt(share * (1 - share) / 500)  # the usual 95% interval for a share
    passing[name] = 100 * np.array([share, share - margin, share + margin])
    print(f"{name:24} median {speed[name][0]:3.0f} ({low} to {high}), {share:.0%} pass the test")

pictures.intervals(
    {"median episodes until the stop": speed, "agents that pass the greedy test (%)": passing},
    alt="Each recipe's median and pass rate with 95% intervals. Mirroring is best on both.",
)

# %% [markdown]
r"""
The grey bands are the default's intervals. When a recipe's interval is clear of the band, the
difference is very unlikely to be luck. When they overlap, these seeds have not settled the matter.

- **Our corrections help only a little:** a median of 156 against the book's 177, and no clear
  difference in the test. Demanding all 200 steps changes nothing that we can see. Being right in
  principle is not the same as mattering in practice.
- **The odd +1 earns its keep.** Without it, training takes about twice as long. A likely reason:
  with no reward above zero, even good actions sink in time, and untried ones tempt the agent away.
- **With no exploration, it still learns.** Falls push values below zero, which makes the starting
  values optimistic, so an untried action soon looks best. But far fewer of those agents pass the test.
- **Five bins are far slower than six.** The angle loses its edge at zero, so the agent cannot tell
  which way a nearly upright pole leans. The other variables miss that edge far less.
- **Fitting the angle's bins to its real range hurts**, though it looks like plain good sense. The
  same experience is spread over more rows.
- **Mirroring helps most.** Every step teaches twice as much.

### Question: is it real?

A classmate trains once with η = 0.2 and once with η = 0.5, sees the first stop 60 episodes sooner,
and concludes that 0.2 is better. Use this lesson's figures to say why that does not follow. What do
the 500 seeds say about η = 0.2, on *both* measures?
"""

# %% [markdown] question="evidence" points=3
r"""
With the recipe unchanged, the middle 90% of runs already stretch from 90 to 377 episodes, so two
single runs often differ by 60 through luck alone. One needs many seeds for each recipe, and
intervals. Those say the opposite: η = 0.2 has a median of 260 episodes against 156, and 49% of its
agents pass the test against 74%. On both measures the intervals are far apart, so it is worse.

*Marking guide: 1 point for comparing the 60 with the spread between seeds. 1 point for reading the
intervals on speed correctly. 1 point for doing so on the greedy test.*
"""

# %% [markdown]
r"""
## Your turn

Each move of a slider trains 100 new agents. Can you get the median below 60? Is there a setting
that helps on its own, but hurts alongside another? If you see no sliders, call `sweep` with recipes
of your own, as above.
"""

# %%
pictures.explorer()

# %% [markdown]
r"""
## Recap

- One run is an anecdote. Compare recipes over many seeds, with intervals.
- Test an agent frozen, greedy, and on new episodes. The stop rule is not a test.
- Change one thing at a time, and expect some sensible ideas to fail.

[Lesson 08](08_variants.ipynb) asks how much of what you know carries over to other methods and tasks.
"""
