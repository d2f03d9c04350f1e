# %% [markdown]
r"""
# Lesson 07: What does one run prove?

Suppose that you change the learning rate, train again, and finish 40 episodes sooner. Have you
improved anything? You cannot tell until you know how much two runs differ when you change *nothing*.
This lesson turns training into measurement, and then tests our own recipe.

**By the end you can:**

- smooth a learning curve, and test an agent fairly;
- put an interval around a median, and around a difference;
- compare recipes at the same budget, over many seeds;
- explain why the best of many tries looks better than it is.
"""

# %% setup=true
import math
from collections.abc import Sequence
from dataclasses import replace

import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal, sweep
from qpole.reference import Brain, Environment, run_episode

# %% [markdown]
r"""
## Two seeds

Raw learning curves are too noisy to compare. A **moving average** slides a window of $w$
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
than that. Python lets a slice run off the end without complaint, so going further would
divide a short sum by the full window, and make every curve drop at its end.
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
would, but it is compiled to machine code. The first call on a computer may take some seconds to
compile, and later ones are quick.

Its result has one entry per seed in each of `episodes` (how many it trained for), `solved` and
`lengths`. With `evaluate_steps`, each agent also takes a test, which we explain below.

A few runs take far longer than the rest, and would pull a mean up. So we use the **median**, the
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
    alt="Most runs stop between 100 and 250 episodes, and a few take far longer.",
)

# %% [markdown]
r"""
## A fair test

Nearly every run reaches its streak. But how good is the agent at that moment? A fair test
differs from training in three ways: the table is **frozen**, the agent is **greedy**, and the episodes are **new**.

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
argument so that every agent can take the same test.
"""

# %% [markdown]
r"""
The sweep above gave each of its agents such a test, of 100 episodes. `evaluate_steps=200` set the
time limit of each episode. The mean lengths are in `runs.greedy_means`.
An agent **passes** if it averages 195 steps or more.
"""

# %% ask="share-passing"

# %%
from qpole.experiments.supervision import Supervised  # stops a loop that would never end

print(f"{np.mean(runs.greedy_means >= 195):.0%} of the agents average 195 steps or more.")

worst = int(np.argmin(np.where(runs.solved, runs.greedy_means, np.inf)))
unlucky = Environment(Recipe(), seed=worst)
print(f"Seed {worst} ended its training with", unlucky.run().lengths[-10:])
tested = evaluate(unlucky.agent.brain, Supervised(unlucky.env, "evaluate", 100), list(range(100)))
print(f"Your test gives it a mean of {tested:.0f} steps.")

# %% reveal="share-passing"

# %% [markdown]
r"""
## How sure is a median?

Another 1,000 seeds would give a slightly different median. A **95% confidence interval** is a range,
worked out from the runs, by a method that includes the true median at least 95 times in 100.

There is a simple one for medians. Each run falls below the true median with probability one half,
like a coin toss. In $n$ tosses, the number of heads is within $0.98 \sqrt{n}$ of $n / 2$ about 95%
of the time. So with

$$k = \left\lfloor \frac{n}{2} - 0.98 \sqrt{n} \right\rfloor$$

(the brackets mean "round down"), we are 95% sure that at least $k$ runs lie below the true median,
and at least $k$ above it. The interval runs from the $k$-th smallest to the $k$-th largest.

With the 12 values 10, 20, …, 120, we get $k = \lfloor 6 - 3.39 \rfloor = 2$. The second smallest is
20 and the second largest is 110. Twelve runs say very little.
"""

# %% ask="median-ends"

# %% [markdown]
r"""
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
the same number of values. The method uses only the order of the runs, so a few very long runs do not
disturb it.
"""

# %%
from qpole.experiments.intervals import Interval, difference, percent_interval


def median_of(episodes):
    """The median with your interval. It prints as: estimate (low to high)."""
    return Interval(np.median(episodes), *median_interval(episodes.tolist()))


for n in (10, 100, 1000):
    print(f"{n:4} seeds: median {median_of(runs.episodes[:n])}")
print("Percentage that pass:", percent_interval(runs.greedy_means >= 195))

# %% [markdown]
r"""
The interval narrows as seeds are added, though the runs themselves are as spread out as before. It
says how well we know the *recipe*, not what the next run will do. Notice that the interval from 100
seeds misses the median of all 1,000. Up to one interval in twenty will miss the true median.

The last line is an interval for a share. For a share $p$ of $n$ runs, it reaches about
$1.96 \sqrt{p \, (1 - p) / n}$ to each side. The distance from an estimate to an end of its interval
is called the **margin**.

## An interval on a difference

To compare two recipes, it is tempting to see whether their intervals overlap. But our question is
about the *difference*, so that is what needs an interval. If the two estimates come from separate
seeds, their errors are independent, and partly cancel. Their margins $m_1$ and $m_2$ then add like the
sides of a right-angled triangle:

$$m_\text{difference} = \sqrt{m_1^2 + m_2^2}.$$

Take medians of $150 \pm 6$ and $162 \pm 8$. Those intervals overlap. Yet the difference is
$12 \pm 10$, which is from 2 to 22. That **excludes 0**, so we have evidence of a real difference.
An interval that **includes 0** does not show that two recipes are equal. It shows that these runs
cannot tell. Its ends show how large a difference could still be hidden.
"""

# %% ask="difference-ends"

# %% [markdown]
r"""
`difference` calculates this, for each side of the interval separately. Let us use it on a real question.

Our recipe comes from Yutaro Ogawa's book on deep reinforcement learning, with two changes to its
training. The book bootstraps even after a fall, and its counter demands 196 steps where it means 195.
`Recipe.book()` restores both. Do our corrections make training shorter?
"""

# %%
book = sweep(Recipe.book(), range(1000, 2000))  # other seeds, so that the runs are independent
theirs, ours = median_of(book.episodes), median_of(runs.episodes)
print(f"the book:   {theirs:.1f}\nours:       {ours:.1f}")
print(f"difference: {difference(theirs, ours):.1f}")

# %% [markdown]
r"""
Even with 1,000 seeds each, the interval reaches down to about 0. With many thousands more, the
difference is about 7 episodes, in a run of about 160. A change can be right in principle, and still
matter very little in practice.

## The same budget for everyone

So far we have tested each agent when its own streak ended. But then a slow learner and a fast one are
tested after different amounts of training, each at a moment that its own luck chose. To ask which
recipe gives *better agents*, give both the same **budget** of training, and test them when it is
spent. We count the budget in episodes. (Counting steps is also common. Always say which you use.)

Here is a smaller learning rate beside our own, tested in three ways. (`replace` makes a copy of a recipe
with some fields changed.)
"""

# %% ask="small-eta"


# %% shown_with="evidence"
def pass_rate(trial):
    return percent_interval(trial.greedy_means >= 195)


def with_budget(recipe, episodes):
    """A recipe that trains for exactly this many episodes: its streak can never stop it."""
    return replace(recipe, max_episodes=episodes, streak_goal=episodes + 1)


trials = {}
for eta, seeds in {0.5: range(2000, 2300), 0.2: range(3000, 3300)}.items():
    recipe = Recipe(eta=eta)
    trials[eta] = {
        "at its own stop": sweep(recipe, seeds, evaluate_steps=200),
        "after 200 episodes": sweep(with_budget(recipe, 200), seeds, evaluate_steps=200),
        "after 1,000 episodes": sweep(with_budget(recipe, 1000), seeds, evaluate_steps=200),
    }

print(f"{'% that pass':22}{'η = 0.5':16}{'η = 0.2':16}difference")
for when in trials[0.5]:
    large, small = pass_rate(trials[0.5][when]), pass_rate(trials[0.2][when])
    print(f"{when:22}{large!s:16}{small!s:16}{difference(small, large)}")

long_runs = {eta: trials[eta]["after 1,000 episodes"].lengths[:100] for eta in trials}
pictures.bands(
    {f"η = {eta}": [moving_average(one, 50) for one in long_runs[eta]] for eta in trials},
    "first episode of the window",
    "mean length of 50 episodes (steps)",
    middle="median",
    alt="Learning curves for the two learning rates, over 1,000 episodes.",
)

# %% reveal="small-eta"

# %% [markdown]
r"""
## One change at a time

We kept the other choices in Ogawa's book, and some of them are odd:

- A fall on steps 195 to 200 earns +1. With `success_steps=200`, a fall earns +1 only on step 200. The
  streak then needs episodes of 200 steps too.
- The +1 depends on a clock that the state does not hold, so the reward is not Markov. It goes to
  whichever row the agent happens to be in. `success_reward=0` removes the +1. (The clock still
  matters a little, because a late fall then earns 0 and not −1.)
- The proof that Q-learning reaches the true values assumes that every action keeps being tried, that
  η shrinks over time, and that the state is Markov. Our η is constant, and our bins lose detail.

Each recipe below changes one thing. Some test the choices above, and others change the exploration or
the bins. The last needs explaining. The physics is the same in a mirror, so we can
change the sign of all four numbers, swap the action, and learn from that step too. That is **mirroring**.

Each recipe gets 300 seeds of its own, and two measures: how soon it stops, and how many of its agents
pass after a budget of 200 episodes. This cell may take half a minute.
"""

# %% ask="five-bins"

# %% shown_with="evidence"
narrow_angle = ((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-2.0, 2.0))
recipes = {
    "default": Recipe(),
    "success needs 200 steps": Recipe(success_steps=200),
    "no +1 at the end": Recipe(success_reward=0),
    "η = 0.2": Recipe(eta=0.2),
    "no exploration": Recipe(epsilon_start=0),
    "angle bins on ±0.21": Recipe(ranges=narrow_angle),
    "5 bins": Recipe(num_bins=(5, 5, 5, 5)),
    "5 bins, but 6 for the angle": Recipe(num_bins=(5, 5, 6, 5)),
    "mirroring": Recipe(mirror=True),
}
speed, passing = {}, {}
print(f"{'':29}{'median episodes':20}% that pass after 200")
for number, (name, recipe) in enumerate(recipes.items()):
    seeds = range(4000 + 300 * number, 4300 + 300 * number)
    speed[name] = median_of(sweep(recipe, seeds).episodes)
    trial = sweep(with_budget(recipe, 200), seeds, evaluate_steps=200)
    passing[name] = pass_rate(trial)
    print(f"{name:29}{speed[name]!s:20}{passing[name]}")


def against_default(measured):
    changes = [name for name in measured if name != "default"]
    return {name: difference(measured[name], measured["default"]) for name in changes}


pictures.differences(
    {
        "extra episodes until the stop\n(left is better)": against_default(speed),
        "change in % that pass after 200 episodes\n(right is better)": against_default(passing),
    },
    alt="Each recipe's difference from the default, on the two measures that are printed above.",
)

# %% reveal="five-bins"

# %% [markdown]
r"""
The figure shows each recipe minus the default.

- **Demanding all 200 steps** makes no difference that these seeds can show.
- **The odd +1 is useful.** Without it, training takes about twice as long. A likely reason: with no
  reward above zero, even good actions slowly lose value, and the agent leaves them for untried ones.
- **With no exploration, it still learns,** a little more slowly. Falls push values below zero. That
  makes the starting values optimistic, so an untried action soon looks best.
- **Fitting the angle's bins to its real range slows learning**, though it looks sensible. A likely
  reason: the same experience is spread over more rows.
- **Mirroring helps on both measures.** Every step teaches two rows.

### Question: is it real?

A classmate trains once with η = 0.2 and once with η = 0.5, and the run with 0.2 stops 60 episodes
sooner. They conclude that 0.2 is better.

1. Use this lesson's results to say why that does not follow.
2. Which learning rate stops sooner? Give evidence with intervals.
3. Another classmate looks at the test at each agent's own stop, and concludes that η = 0.2 gives worse
   agents however long it trains. Why can that test not show this? What do the other two tests show?
"""

# %% [markdown] question="evidence" points=3
r"""
1. With the recipe unchanged, the middle 90% of runs stretch from about 90 to 380 episodes. So two
   single runs often differ by 60 through luck alone.
2. η = 0.5. Its median is 160 episodes (150 to 171), against 272 (251 to 284) for η = 0.2. The
   interval on the difference, about 90 to 130, excludes 0.
3. That test takes each agent at its own first streak, which is not an equal budget. After 200
   episodes η = 0.2 is well behind, but after 1,000 it passes a little more often than η = 0.5, by 7
   percentage points (1 to 13). It is slower, not worse.

**Marking guide**

- 1 point: compares the 60 episodes with the spread between seeds of one recipe.
- 1 point: says that η = 0.5 stops sooner, and supports that with intervals.
- 0.5 points: says that the test at each agent's own stop does not give equal budgets.
- 0.5 points: says that η = 0.2 has caught up after a long enough budget.

At 1,000 episodes or more, accept "no clear difference" or "0.2 is ahead", whichever the student's
own runs show.
"""

# %% [markdown]
r"""
## The danger of many comparisons

A 95% interval is wrong up to one time in twenty. That is a small risk for one comparison. But we have
just made sixteen, and in lesson 10 you may try a hundred ideas.
"""

# %% ask="false-alarms"

# %% [markdown]
r"""
There is a second danger, in keeping the best of many tries. To see it, pretend that we have twenty
new ideas, and that none of them does anything. We cut our first 1,000 runs into twenty groups of 50,
and call each group an idea. Then we pick the idea with the lowest median.
"""

# %% ask="best-of-twenty"

# %%
ideas = runs.episodes.reshape(20, 50)
medians = np.median(ideas, axis=1)
print("The twenty medians:", np.sort(medians).round().astype(int))
print("The best idea:         ", median_of(ideas[medians.argmin()]))
print("The same, on new seeds:", median_of(sweep(Recipe(), range(7000, 8000)).episodes))

# %% reveal="best-of-twenty"

# %% [markdown]
r"""
Three habits protect you. Decide what you will measure before you run anything. Report every idea that
you tried, and not only the best. And **test your final choice again, on seeds that had no part in
choosing it**.
"""

# %% [markdown]
r"""
## Your turn

Each move of a slider trains 100 new agents. Can you get the median below 70? Is there a setting
that helps on its own, but hurts together with another? The sliders always use the same seeds, so test
your best setting again with `sweep`, on others. If you see no sliders, use `sweep` for both.
"""

# %%
pictures.explorer()

# %% [markdown]
r"""
## Recap

- One run proves very little. Compare recipes over many seeds, with an interval on the difference.
- Test an agent frozen, greedy, and on new episodes. The stop rule is not a test.
- Give every recipe the same budget. Slower is not the same as worse.
- The best of many tries is partly luck, so test it again on new seeds.

**Reading.** Sutton and Barto, section 2.3 (comparing methods over 2,000 runs), 2.5 (why convergence
needs a shrinking step size, their α) and 2.10 (comparing methods across their settings).

[Lesson 08](08_variants.ipynb) asks how much of what you know carries over to other methods and tasks.
"""
