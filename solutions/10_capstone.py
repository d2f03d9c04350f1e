# %% [markdown]
r"""
# Lesson 10: Beat the book

The book's recipe needs about 170 episodes, and only about one of its agents in five can then hold the
pole for close to 500 steps. The same learning rule can do ten times better. What holds it back is the
choices around it, and those are now yours.

**By the end you can:**

- improve a learner by reasoning about it, and test each idea;
- keep the seeds that you tune on apart from the seeds that judge you;
- say what your design gives up.
"""

# %% setup=true
from dataclasses import replace

import numpy as np

from qpole import Recipe, check, explain, hint, pictures, score, sweep
from qpole.experiments.playing import greedy_policy
from qpole.reference import Environment, median_interval

# %% [markdown]
r"""
## The rules

You may change how the agent learns:

| Field of `Recipe` | Default | Meaning |
| --- | --- | --- |
| `num_bins` | `(6, 6, 6, 6)` | bins per variable; with 1, the agent ignores that variable |
| `ranges` | ±2.4, ±3.0, ±0.5, ±2.0 | a `(low, high)` pair per variable |
| `eta`, `gamma` | 0.5, 0.99 | learning rate and discount |
| `epsilon_start` | 0.5 | ε in episode 0 |
| `epsilon_schedule` | `"harmonic"` | lesson 04's; or `"constant"`, `"exponential"` or `"linear"` |
| `epsilon_halflife` | 20 | episodes until the last two have halved ε |
| `initial_values` | `(0, 1)` | the table starts uniform between these; they may be equal |
| `success_reward`, `failure_reward` | 1, −1 | the reward on an episode's last step |
| `mirror` | `False` | also learn each step with left and right swapped |
| `value_after_fall` | `False` | add the next state's value even after a fall, as the book does |

You may not change the task or the stop rule: `max_steps`, `max_episodes`, `success_steps` and
`streak_goal` keep their defaults. The table may have up to 100,000 rows.

## The score

Your recipe trains 600 agents, and is measured in two ways. Each of these ten thresholds that it
meets earns a tenth of the recipe's points.

| Measure | Thresholds |
| --- | --- |
| **Speed:** the median number of episodes until the stop | at most 120, 70, 40, 25 and 16 |
| **Steadiness:** the share of agents that average 475 steps or more, over 100 greedy episodes of up to 500 | at least 35%, 55%, 75%, 90% and 97% |

For example, a median of 60 and a share of 80% meet two thresholds and three, so they earn half. No
median can be below 10, because the streak itself takes 10 episodes.

If you are graded, it is on 600 *other* seeds. Over that many, the uncertainty in a share $p$ is

$$\pm 1.96 \sqrt{p \, (1 - p) / 600},$$

which is at most 4 percentage points. So luck matters only if your share is that near a threshold, or
if your median's interval includes one. The score card warns you of either.

## A bench to work at

`compare` tries recipes side by side. It uses other seeds than the score card does, because if you
try many ideas on the same seeds and keep the best, part of what you keep is luck. `replace` makes
a copy of a recipe with some fields changed.

**Predict.** Mirroring was the best change in lesson 07. How many of the ten thresholds will it meet
on its own?
"""


# %%
def compare(recipes, seeds=range(10_000, 10_200)):
    speed, steadiness = {}, {}
    for name, recipe in recipes.items():
        runs = sweep(recipe, seeds, evaluate_steps=500)
        speed[name] = (np.median(runs.episodes), *median_interval(runs.episodes.tolist()))
        share = np.mean(runs.greedy_means >= 475)
        margin = 1.96 * np.sqrt(share * (1 - share) / len(seeds))
        steadiness[name] = 100 * np.array([share, share - margin, share + margin])
        print(f"{name:26} median {speed[name][0]:4.0f} episodes, {share:4.0%} steady")
    pictures.intervals(
        {"median episodes until the stop": speed, "steady agents (%)": steadiness},
        alt="Each recipe's speed and steadiness, with 95% intervals, as printed above.",
    )


mirrored = replace(Recipe(), mirror=True)
compare({"the book": Recipe.book(), "default": Recipe(), "mirrored": mirrored})

# %% [markdown]
r"""
Two: one for speed, and one for steadiness. Now carry on in the cell below, which starts with one
idea as an example. Change one thing at a time, keep what helps, and make notes as you go. Some
things to ask:

- In lesson 02, which variables really moved before the pole fell?
- Which distinctions does a good policy really need? Look back at your maps in lesson 05.
- Does every variable need an edge at zero, or would a "nearly still" bin serve one better?
- What does the agent have to unlearn before it can learn?
- Does it still need random actions?
"""

# %%
compare({"mirrored": mirrored, "and γ = 0.95": replace(mirrored, gamma=0.95)})

# %% [markdown]
r"""
### Exercise: `my_recipe`

Set `my_recipe` to your best `Recipe(...)`, within the rules above. Write its settings out in the
cell: a grader does not repeat your experiments, so it must not depend on them. The check tests the
rules, and `score` prints your card and your points.
"""

# %% exercise="my_recipe" points=10

# %% [markdown] why="my_recipe"
r"""
**Why it works.** Every choice cuts down what there is to learn, or what there is to unlearn.

- **Six rows.** The cart is ignored. The angle has one edge, at zero. The angular velocity has two,
  at ±0.67 rad/s. That is enough to hold a good rule: *push the way that the pole swings, or, if it
  swings slowly, the way that it leans*.
- **Mirroring** pairs those rows up, so only three decisions are left to learn.
- **A table of zeros** has no noise in it, so experience is the only thing that sets the two actions
  apart.
- **No random actions.** A fall makes the action that was tried negative, so the untried one looks
  better and gets its turn. Once the rule is right, nothing breaks the streak.

Nothing here tells the agent which way to push: both actions start equal, and the reward comes only
at the end. It falls about three times, and learns the rule from that.

**What it gives up.** It cannot see the cart, so it cannot notice the cart drifting, and in a long
enough episode it runs off the track. It also leans on knowledge that *we* supplied, about symmetry
and about which variables matter. On a new task, we would not have that.
"""

# %% why="evidence"
# Only the solved notebook has this cell. It takes each choice back in turn.
compare(
    {
        "the model answer": my_recipe,
        "6 bins for the cart": replace(my_recipe, num_bins=(6, 6, 2, 3)),
        "6 bins for the pole": replace(my_recipe, num_bins=(1, 1, 6, 6)),
        "no mirroring": replace(my_recipe, mirror=False),
        "a random table": replace(my_recipe, initial_values=(0, 1)),
        "ε from 0.5": replace(my_recipe, epsilon_start=0.5),
    }
)
learner = Environment(my_recipe, seed=0)
learner.run()
print("Best actions. Rows: swinging left, slowly, right. Columns: leaning left, right.")
print(learner.agent.brain.q_table.argmax(axis=1).reshape(3, 2))

# %% [markdown]
r"""
## Look at what you made

A score is a summary, so watch an agent too. Then push your recipe past what it was scored on.

**Predict.** Will your agents last 5,000 steps?
"""

# %%
environment = Environment(my_recipe, seed=0)
print("Its first episodes:", environment.run().lengths[:15])
policy = greedy_policy(environment.agent.brain)
pictures.film(policy, seed=0, max_steps=500)

# %%
limits = [200, 500, 1000, 2000, 5000]
lasted = [np.median(sweep(my_recipe, range(30), limit).greedy_means) for limit in limits]
print("Median agent's mean length:", {limit: round(mean) for limit, mean in zip(limits, lasted)})
pictures.lines(
    {"your recipe": lasted, "never falling": limits},
    "time limit (steps)",
    "mean episode length (steps)",
    x=limits,
    alt="Mean episode length against the time limit, beside the line of an agent that never falls.",
)

observation, _ = environment.env.unwrapped.reset(seed=0)  # unwrapped: with no time limit
steps, fallen = 0, False
while not fallen and steps < 5000:
    observation, _, fallen, _, _ = environment.env.unwrapped.step(policy(observation))
    steps += 1
print(
    f"One episode ends at step {steps}: cart {observation[0]:.2f} m, pole {observation[2]:.2f} rad"
)

# %% [markdown]
r"""
### Question: why does it work?

Name the two or three changes that mattered most. For each, give the figures that you measured with
and without it, and explain the effect in terms of rows, visits or values.
"""

# %% [markdown] question="reasons" points=3
r"""
I took one choice back at a time, from a median of 13 episodes and 100% steady agents. Exploring from
ε = 0.5 gives 70 episodes, because random pushes break streaks and get good actions blamed for falls.
Six bins for the cart give 25 episodes and only 4% steady: a longer episode drifts into rows that
training never visited, where the table is still zero. Without mirroring, 64% are steady, because the
two sides are learned separately and can end up with different rules.

*Marking guide: mark the reasoning, not the score. 1 point for measured comparisons over many seeds.
1 point each for two changes with a sound mechanism.*
"""

# %% [markdown]
r"""
### Question: what does it give up?

How does the long episode above end, and why? If the rules were lifted, what would you change to do
better at 5,000 steps, and what would that cost?
"""

# %% [markdown] question="costs" points=2
r"""
It ends with the pole upright and the cart at the end of the track. The agent cannot see the cart,
so it cannot correct a slow drift, and 200-step training episodes are too short for the drift to be
punished. I would give the cart's position and velocity a few bins, and train on longer episodes.
That multiplies the rows, so learning would be much slower.

*Marking guide: 1 point for a failure that the student observed, tied to their design. 1 point for a
remedy together with its cost.*
"""

# %% [markdown]
r"""
## Recap

- What the agent sees can matter more than how it learns.
- Tune on some seeds, and judge on others.
- Every design is fitted to a test. Know what lies just beyond yours.

That is the course. Tables run out when there are too many variables to bin, and the next idea is to
put a neural network in the table's place. Its target is still the one that you wrote in lesson 03.
Sutton and Barto's *Reinforcement Learning: An Introduction* is the place to go on from here.
"""
