# %% [markdown]
r"""
# Lesson 10: Beat the book

The recipe in Ogawa's book needs about 170 episodes. Only about one of its agents in five can then hold
the pole for close to 500 steps. The same learning rule can learn ten times as fast, and almost never
fail that test. The difference lies in the choices around the rule, and those are now yours.

**By the end you can:**

- improve a learner by reasoning about it, and test each idea;
- keep the seeds that you tune on apart from the seeds that judge you;
- say what your design gives up.
"""

# %% setup=true
from dataclasses import replace

import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal, score, sweep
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
| `epsilon_halflife` | 20 | episodes until an exponential or linear schedule has halved ε |
| `initial_values` | `(0, 1)` | the table starts uniform between these; they may be equal |
| `success_reward`, `failure_reward` | 1, −1 | the reward on an episode's last step; these replace Gymnasium's |
| `mirror` | `False` | also learn each step with left and right swapped |
| `value_after_fall` | `False` | bootstrap even after a fall, as the book does |

You may not change the task or the stop rule: `max_steps`, `max_episodes`, `success_steps` and
`streak_goal` keep their defaults. The table may have up to 100,000 rows.

## The score

Your recipe trains 600 agents, and is measured in two ways. Each of these ten thresholds that it
meets earns a tenth of the recipe's points.

| Measure | Thresholds |
| --- | --- |
| **Speed:** the median number of episodes until the stop | at most 120, 70, 40, 25 and 16 |
| **Steadiness:** the share of agents that average 475 steps or more, over 100 greedy episodes of up to 500 | at least 35%, 55%, 75%, 90% and 97% |

We call those agents **steady**. For example, a median of 60 meets two thresholds, and a share of 80%
meets three, so together they earn half of the points. No median can be below 10, because the streak itself takes 10 episodes.

If you are graded, it is on 600 *other* seeds, so your numbers will move a little. The score card gives
lesson 07's 95% interval for each measure. For a share, its margin is at most 4 percentage points.
Luck matters mainly when an interval includes a threshold, and the card then warns you. A threshold
that your own card meets is lost only if the whole interval on the other seeds misses it.
"""

# %% ask="thresholds-met"

# %% ask="table-rows"

# %% [markdown]
r"""
## Trying ideas

`compare` tries recipes side by side. It does not use the score card's seeds. As lesson 07 showed, if
you try many ideas on the same seeds and keep the best, part of what you keep is luck. So choose with
`compare`, and use the card to confirm. `replace` makes a copy of a recipe with some fields changed.
"""

# %% ask="mirror-thresholds"

# %%
from qpole.experiments.score_card import measure


def compare(recipes, seeds=range(10_000, 10_400)):
    """Measure each recipe in a dictionary, as the score card does. Fewer seeds are quicker."""
    speed, steadiness, seeds = {}, {}, list(seeds)
    for name, recipe in recipes.items():
        speed[name], steadiness[name] = measure(recipe, seeds)
        print(f"{name:22} median episodes {speed[name]!s:18} % steady {steadiness[name]}")
    pictures.intervals(
        {"median episodes until the stop": speed, "steady agents (%)": steadiness},
        alt="Each recipe's speed and steadiness, with 95% intervals, as printed above.",
    )


mirrored = replace(Recipe(), mirror=True)
compare({"the book": Recipe.book(), "default": Recipe(), "mirrored": mirrored})

# %% reveal="mirror-thresholds"

# %% [markdown]
r"""
The grey band is the first recipe's interval. Two intervals that are apart show a real difference. Two
that overlap a little may still differ, so use more seeds before you reject an idea.

Now continue in the cell below, which starts with one idea as an example. Change one thing at a time,
keep what helps, and make notes as you go. A change that hurts now may help later, so try it again
after you change the bins. Some things to ask:

- In lesson 02, which variables really moved before the pole fell?
- Which distinctions does a good policy really need? Look back at your maps in lesson 05.
- Does every variable need an edge at zero, or would a "nearly still" bin serve one better?
- What does the agent have to unlearn before it can learn?
- Does it still need random actions?
"""

# %% shown_with="reasons"
compare({"mirrored": mirrored, "and γ = 0.95": replace(mirrored, gamma=0.95)})

# %% [markdown]
r"""
### Exercise: `my_recipe`

Set `my_recipe` to your best `Recipe(...)`, within the rules above. Write its settings out in the
cell: a grader may skip or stop your experiments, so the recipe must not depend on them. The check
tests the rules, and `score` prints your card and your points.
"""

# %% exercise="my_recipe" points=10 shown_with="reasons"

# %% [markdown] why="my_recipe"
r"""
**Why it works.** Every choice reduces what there is to learn, or what there is to unlearn.

- **Six rows.** The cart is ignored. The angle has one edge, at zero. The angular velocity has two,
  at ±0.67 rad/s. That is enough to hold a good rule: *push the way that the pole swings, or, if it
  swings slowly, the way that it leans*.
- **Mirroring** pairs those rows up, so only three decisions are left to learn.
- **A table of zeros** has no noise in it, so experience is the only thing that makes the two
  actions differ.
- **No random actions.** A fall makes the action that was tried negative, so the untried one looks
  better, and is tried next. Once the rule is right, nothing breaks the streak.

Nothing here tells the agent which way to push: both actions start equal, and the reward comes only
at the end. It falls about three times, and learns the rule from that.

**What it gives up.** It cannot see the cart, so it cannot notice the cart drifting, and in a long
enough episode it runs off the track. It also depends on knowledge that *we* supplied, about symmetry
and about which variables matter. On a new task, we would not have that.
"""

# %% why="evidence"
# Only the solved notebook has this cell. It undoes each choice in turn.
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
### Question: why does it work?

Name the two or three changes that mattered most. For each, give the numbers that you measured with
and without it, and explain the effect in terms of rows, visits or values.
"""

# %% [markdown] question="reasons" points=3
r"""
I undid one choice at a time, from a median of 13 episodes and 100% steady agents. Exploring from
ε = 0.5 gives about 70 episodes, because random pushes break streaks. They also lead to states where
even the right action fails. With only six rows, those falls probably lower the same cells that good
play uses. Six bins for each of the cart's variables give about 25 episodes, and about 6% steady. A
longer episode drifts into rows that training hardly visited, where the agent has no rule. Without
mirroring, about 60% are steady, because the two sides are learned separately and can get
different rules.

**Marking guide**

- 1 point: gives numbers over many seeds, with and without each change.
- 1 point: explains the effect of one change in terms of rows, visits or values.
- 1 point: explains the effect of a second change in terms of rows, visits or values.

Mark the reasoning, and not the recipe's score.
"""

# %% [markdown]
r"""
## Look at what you made

A score is a summary, so watch an agent too. This film is of seed 0.
"""

# %%
environment = Environment(my_recipe, seed=0)
print("Its first episodes:", environment.run().lengths[:15])
policy = greedy_policy(environment.agent.brain)
pictures.film(policy, seed=0, max_steps=500)

# %% [markdown]
r"""
Now test your recipe beyond what it was scored on, with time limits of up to 5,000 steps. Beside it we
show the course's model answer, which meets all ten thresholds.
"""

# %% ask="long-episodes"

# %% shown_with="costs"
from qpole.experiments.score_card import endurance

limits = [200, 500, 1000, 2000, 5000]
lengths = {"your recipe": endurance(limits, my_recipe), "the model answer": endurance(limits)}
lasted = np.median(lengths["your recipe"], axis=0)
print("Your median agent's mean length:", {n: round(mean) for n, mean in zip(limits, lasted)})
pictures.bands(
    lengths,
    "time limit (steps)",
    "mean episode length (steps)",
    x=limits,
    middle="median",
    ylim=(0, 5000),
    alt="Mean episode length against the time limit, for your recipe and the model answer.",
)

observation, _ = environment.env.unwrapped.reset(seed=0)  # unwrapped: with no time limit
steps, fallen = 0, False
while not fallen and steps < 5000:
    observation, _, fallen, _, _ = environment.env.unwrapped.step(policy(observation))
    steps += 1
print(
    f"One episode ends at step {steps}: cart {observation[0]:.2f} m, pole {observation[2]:.2f} rad"
)
print("The limits are ±2.4 m and ±0.21 rad.")

# %% reveal="long-episodes"

# %% [markdown]
r"""
### Question: what does it give up?

How does your long episode above end, and why? If there were no rules, what would you change to do
better at 5,000 steps, and what would that cost? If your agents already last that long, explain why,
and say what your design gave up for it.
"""

# %% [markdown] question="costs" points=2
r"""
It ends with the pole upright and the cart at the end of the track. The agent cannot see the cart, so
it cannot correct a slow drift. And training episodes of 200 steps are too short for the drift to be
punished. I would give the cart's position and velocity a few bins, and train on longer episodes, so
that the new rows are visited. Bins alone are not enough: above, they left few agents steady. More
rows and longer episodes would both make training slower.

**Marking guide**

- 1 point: reports how their long episode ends, and explains that from their design.
- 1 point: gives a useful change and its cost, or the cost of a design that already lasts.

Mark against the student's own output. The ending may be a fallen pole, the end of the track, or no
failure at all.
"""

# %% [markdown]
r"""
## Recap

- What the agent sees can matter more than how it learns.
- Tune on some seeds, and judge on others.
- Every design is fitted to a test. Find out what happens just beyond yours.

**Reading.** Sutton and Barto, sections 9.3 (state aggregation), 2.6 (starting values) and 17.4
(designing rewards). Their Exercise 1.2 asks about symmetry.

That ends the first part of the course. [Lesson 11](11_planning.ipynb) starts the second, with tasks
whose true values we can compute exactly. Lesson 14 returns to CartPole, with a better way to see its four
variables, and lesson 15 puts a neural network in the table's place.
"""
