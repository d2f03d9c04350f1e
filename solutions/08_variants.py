# %% [markdown]
r"""
# Lesson 08: Other targets, other tasks

Everything in Q-learning rests on one expression, $r + \gamma \max_{a'} Q(s', a')$. That max makes
two quiet assumptions: that the agent will act perfectly from now on, and that its largest estimate
can be believed. Here we drop each in turn. Then we take our brain to a task that it was not built for.

**By the end you can:**

- write the SARSA, Expected SARSA and Double Q targets;
- tell on-policy from off-policy learning, and explain maximisation bias;
- say which parts of our agent are general, and which belong to CartPole.
"""

# %% setup=true
import gymnasium as gym
import numpy as np

from qpole import Recipe, check, explain, hint, pictures
from qpole.reference import Brain, decide_action, moving_average, td_target

# %% [markdown]
r"""
## Learning about the agent that you are

An exploring agent does not always take the best action, so Q-learning's values describe an agent
that never explores, not the one that is playing. That is called **off-policy** learning. An
**on-policy** method learns the value of what the agent really does, slips included.

**SARSA** is named for what it uses: state, action, reward, next state, next action. It picks the
next action $a'$ first, and puts that action's value in the target:

$$\text{target} = r + \gamma \, Q(s', a').$$

Take $r = 1$, $\gamma = 0.9$ and a next row of $[2, 6]$. Q-learning's target is 6.4. If the agent is
about to explore with action 0, SARSA's is $1 + 0.9 \times 2 = 2.8$.

### Exercise: `sarsa_target`

`next_values` is the next state's row, an array of any length, and `next_action` is the action that
will be taken there. Return the target. As always, it is the reward alone if `terminated`.
"""

# %% exercise="sarsa_target" points=2

# %% [markdown] why="sarsa_target"
r"""
**Why it works.** An index replaces the max, and nothing else changes. When the next action is the
greedy one, the two targets agree. When it is a random one, its cost flows back into the step
before, so the agent learns to avoid places where a slip is expensive.
"""

# %% [markdown]
r"""
SARSA's target jumps about with the luck of $a'$. But we know the odds of each action, so we can use
their average. That is **Expected SARSA**. An ε-greedy agent exploits with probability
$1 - \varepsilon$, and otherwise picks evenly among all $n$ actions, the best included:

$$\text{target} = r + \gamma \left[ (1 - \varepsilon) \max_{a'} Q(s', a') + \frac{\varepsilon}{n} \sum_{a'} Q(s', a') \right].$$

With the same numbers and $\varepsilon = 0.2$, the bracket is $0.8 \times 6 + 0.2 \times 4 = 5.6$,
and the target is 6.04.

### Exercise: `expected_sarsa_target`

Return that target, for a row of any length and an `epsilon` from 0 to 1. It is the reward alone if
`terminated`.
"""

# %% exercise="expected_sarsa_target" points=2

# %% [markdown] why="expected_sarsa_target"
r"""
**Why it works.** Exploring picks evenly among all the actions, so on average it is worth the row's
mean. Splitting by *explore or exploit*, and not action by action, means that ties need no care. At
$\varepsilon = 0$ this is Q-learning's target.
"""

# %% [markdown]
r"""
## Along the cliff

Cliff walking is a grid of 4 rows and 12 columns, with a cliff along the bottom between the start and
the goal. The four actions move up, right, down and left. Each step earns −1. Stepping off the cliff
earns −100, and puts you back at the start. The observation is already a state number, so no bins are
needed.

We train with each of the three targets, and keep ε at 0.1 throughout.

**Predict.** Which method finds the shortest route? Which earns the most while it trains?
"""


# %%
def walk_the_cliff(target_of, seed, episodes=400):
    """Return the table that is learned, and each episode's total reward."""
    env, rng = gym.make("CliffWalking-v1"), np.random.default_rng(seed)
    table, totals = np.zeros((48, 4)), []
    for _ in range(episodes):
        state, _ = env.reset()  # always the same corner
        action, total, terminated = decide_action(table[state], 0.1, rng), 0, False
        while not terminated:
            next_state, reward, terminated, _, _ = env.step(action)
            next_action = decide_action(table[next_state], 0.1, rng)
            target = target_of(reward, table[next_state], next_action, terminated)
            table[state, action] += 0.5 * (target - table[state, action])
            state, action, total = next_state, next_action, total + reward
        totals.append(total)
    return table, totals


def greedy_route(table):
    env = gym.make("CliffWalking-v1")
    route, terminated = [env.reset()[0]], False
    while not terminated and len(route) < 40:
        state, _, terminated, _, _ = env.step(int(table[route[-1]].argmax()))
        route.append(state)
    return route


targets = {  # all with γ = 1
    "Q-learning": lambda r, row, a, end: td_target(r, row, 1.0, end),
    "SARSA": lambda r, row, a, end: sarsa_target(r, row, a, 1.0, end),
    "Expected SARSA": lambda r, row, a, end: expected_sarsa_target(r, row, 0.1, 1.0, end),
}
routes, curves = {}, {}
for name, target_of in targets.items():
    tables, totals = zip(*(walk_the_cliff(target_of, seed) for seed in range(5)))
    routes[name] = greedy_route(tables[0])
    curves[name] = moving_average(np.mean(totals, axis=0), 30)
    late = np.mean(totals, axis=0)[200:].mean()
    print(f"{name:15} greedy route: {len(routes[name]) - 1} steps; late reward: {late:.0f}")

pictures.cliff_routes(routes)
pictures.lines(
    curves,
    "first episode of a window of 30",
    "reward per episode (mean of 5 seeds)",
    ylim=(-100, 0),
    alt="Both SARSA methods level off at a higher reward than Q-learning does.",
)

# %% [markdown]
r"""
### Question: the shortest route earns the least

Q-learning's greedy route is the shortest, yet it earns the least during training. Explain both
facts from its target. What would happen to SARSA's route if ε slowly shrank to 0, and why?
"""

# %% [markdown] question="cliff" points=2
r"""
Q-learning's max assumes that the agent will never slip, so the edge looks safe and it learns the
shortest route. But the real agent takes a random action one time in ten, and beside the edge that
often costs 100. The SARSA targets include those slips, so the squares near the cliff look bad and
the agent keeps its distance. As ε shrinks, the next action is nearly always the best one, so SARSA's
target becomes Q-learning's, and with enough training its route moves to the edge too.

*Marking guide: 1 point for saying that the max ignores exploration, while the agent still explores.
1 point for the route moving to the edge, because the two targets become the same.*
"""

# %% [markdown]
r"""
## The largest guess is too large

Suppose that three actions are all truly worth 0, and that noise has put our estimates at
$[-0.4, 0.5, -0.1]$. They are right on average, but their max is 0.5. The max picks out whichever
error is most flattering, and the target passes it on as fact. This is **maximisation bias**.

**Double Q-learning** keeps two tables, which learn from different steps and so have different
errors. One *chooses* the next action, and the other *scores* it:

$$a^* = \arg\max_{a'} Q_\text{chooser}(s', a'), \qquad \text{target} = r + \gamma \, Q_\text{scorer}(s', a^*).$$

At each step a coin decides which table is the chooser, and that one is updated. If the chooser's row
is the one above and the scorer's is $[0.3, -0.2, 0.1]$, then action 1 is chosen, and scored as −0.2.

### Exercise: `double_q_target`

`chooser` and `scorer` are the next state's rows in the two tables, as arrays of the same length.
Return the target, breaking ties however you like. It is the reward alone if `terminated`.
"""

# %% exercise="double_q_target" points=2

# %% [markdown] why="double_q_target"
r"""
**Why it works.** `max(row)` is the same as `row[row.argmax()]`: it chooses and scores with one row.
Here the two jobs go to different rows. The chooser still picks its luckiest action, but the
scorer's error on that action is as likely to be negative as positive.
"""

# %% [markdown]
r"""
Let us measure the bias. Every action is truly worth 0, and every estimate is noise, so an honest
target would average 0.

**Predict.** What happens to Q-learning's target as the number of actions grows?
"""

# %%
rng = np.random.default_rng(0)
counts = [1, 2, 4, 8, 16]
bias = {"Q-learning": [], "Double Q": []}
for count in counts:
    first, second = rng.normal(0, 1, (2, 4000, count))
    bias["Q-learning"].append(np.mean([td_target(0.0, row, 1.0, False) for row in first]))
    doubled = [double_q_target(0.0, a, b, 1.0, False) for a, b in zip(first, second)]
    bias["Double Q"].append(np.mean(doubled))
for name, means in bias.items():
    print(f"{name:11}", np.round(means, 2))
pictures.lines(
    bias,
    "number of actions",
    "mean target (the truth is 0)",
    x=counts,
    alt="Q-learning's mean target grows with the number of actions. Double Q's stays at zero.",
)

# %% [markdown]
r"""
With only two actions, Q-learning's target is already too high by more than half the size of the
noise, and more actions make it worse. Double Q stays at zero. (When the actions really differ, it
errs a little on the low side instead.)

## The same brain, a different world

In MountainCar, a weak car in a valley must reach a flag on the hill to its right. It can get there
only by first backing up the other slope. It observes two numbers, position and velocity, and has
three actions: left, coast and right. Each step earns −1, and an episode is cut off after 200 steps,
so here *shorter* is better.

The `Brain` below is lesson 05's, unchanged. `train_on` is lesson 06's loop, with the task's own reward.
"""

# %%
from qpole.experiments.playing import train_on

env = gym.make("MountainCar-v0")
recipe = Recipe(num_bins=(12, 12), ranges=((-1.2, 0.6), (-0.07, 0.07)), eta=0.2)
brain = Brain(recipe, 3, np.random.default_rng(0))
reached = [100 * terminated for terminated in train_on(env, brain, 800, seed=0)]  # at the flag

print("The flag was first reached in episode", reached.index(100))
pictures.lines(
    {"MountainCar": moving_average(reached, 100)},
    "first episode of a window of 100",
    "episodes that reach the flag (%)",
    alt="At first no episode reaches the flag. The share then rises, collapses, and climbs to about 60%.",
)

# %% [markdown]
r"""
### Question: what is general?

List what had to change to go from CartPole to MountainCar, and what did not. Then explain how the
car ever found the flag, with ε near zero and the same −1 for every step.
"""

# %% [markdown] question="general" points=1
r"""
The bins, the ranges and the number of actions changed, and so did the reward and the meaning of an
ending. The indexing, the target, the update and the ε-greedy choice did not. The table starts
between 0 and 1, and each step earns −1, so tried actions sink and the least tried look best.
That
optimism drives the car to new states until it comes upon the flag.

*Marking guide: half a point for separating the task's description from the learning rule. Half a
point for the optimistic starting values.*
"""

# %% [markdown]
r"""
## Recap

| Method | Values the next state by | Good for |
| --- | --- | --- |
| Q-learning | its best action | the best policy, whatever you do meanwhile |
| SARSA | the action really taken | doing well while still exploring |
| Expected SARSA | the average over what might be taken | the same, with less noise |
| Double Q | one table's choice, the other's score | noisy values and many actions |

All four move a value a little way towards a target. In [lesson 09](09_debugging.ipynb), you see what
happens when a part of that goes wrong.
"""
