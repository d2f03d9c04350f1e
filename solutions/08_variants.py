# %% [markdown]
r"""
# Lesson 08: Other targets, other tasks

Everything in Q-learning rests on one target, $r + \gamma \max_{a'} Q(s', a')$. That max makes two
assumptions: that the agent will always take its best action from now on, and that its largest
estimate can be believed. Here we remove each assumption in turn. Then we try our `Brain` on a task
that it was not built for.

**By the end you can:**

- write the SARSA, Expected SARSA and Double Q targets, and SARSA's whole loop;
- tell on-policy from off-policy learning, and explain maximisation bias;
- say which parts of our agent are general, and which belong to CartPole.
"""

# %% setup=true
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import Brain, decide_action, moving_average, td_target

# %% [markdown]
r"""
## Learning about the agent that you are

An exploring agent does not always take its best action. So Q-learning has two policies. The
**behaviour policy**, which acts, is ε-greedy. The **target policy**, whose values it learns, is
greedy. When the two differ, learning is **off-policy**. An **on-policy** method learns the values of
the policy that really acts, with its random actions included.

**SARSA** is on-policy. Its name lists what it uses: state, action, reward, next state, next action.
It chooses the next action $a'$ first, and puts that action's value in the target:

$$\text{target} = r + \gamma \, Q(s', a').$$

Like Q-learning, it **bootstraps**: its target holds another estimate. The update is the same too. The
**TD error** is $\delta = \text{target} - Q(s, a)$, and $Q(s, a)$ changes by $\eta \, \delta$.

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
before. So the agent learns to avoid places where a random action is expensive.
"""

# %% [markdown]
r"""
## SARSA's loop

Lesson 06's loop chose an action, took it, and learned. SARSA cannot learn yet at that point, because
its target needs the *next* action. So it chooses one step ahead, and then it must really take the
action that it chose. If it chose again, it would learn about one action and take another.

Here is an episode of two steps.

| Step | The agent takes | It arrives in | It chooses | It updates | With the target |
| --- | --- | --- | --- | --- | --- |
| (reset) | | $s_0$ | $a_0$ | | |
| 1 | $a_0$ | $s_1$ | $a_1$ | $Q(s_0, a_0)$ | $r_1 + \gamma \, Q(s_1, a_1)$ |
| 2 | $a_1$ | $s_2$, terminated | | $Q(s_1, a_1)$ | $r_2$ |
"""

# %% ask="sarsa-update"

# %% [markdown]
r"""
### Exercise: `sarsa_episode`

Play one episode on `env`, and update `q_table` in place after every step, the last one included.
Return the plain sum of the episode's rewards, with no discount.

- `env` works as in lesson 01. Reset it with no seed. Its observations are already row numbers, and
  you learn from its own rewards.
- `policy(state)` takes a row number, and returns an action. It may explore, so it may answer
  differently each time. **Ask it once each time that the agent arrives in a state**, and take the
  action that it gives.
- Use your `sarsa_target` with `gamma`, and move the cell the fraction `eta` of the way to it.
- The episode ends when it is terminated or truncated. As in lesson 06, only `terminated` ends the
  future. So after a truncated step you still need a next action for the target, though you never
  take it. After a terminated step, you may ask for one or not.
"""

# %% exercise="sarsa_episode" points=4

# %% [markdown] why="sarsa_episode"
r"""
**Why it works.** The first action is chosen before the loop, and each later one inside it, a step
ahead. `next_action` then does two jobs: it is in this step's target, and it is the next step's action.
That is what makes the method on-policy. The state and the action move on together, and only after
the update, which needs both the old pair and the new. `done` is tested at the top of the loop, so the
last step is learned from too.
"""

# %% [markdown]
r"""
## Averaging over the next action

SARSA's target depends on the luck of $a'$. But we know the probability of each action, so we can use
the average. That is **Expected SARSA**. An ε-greedy agent exploits with probability
$1 - \varepsilon$, and otherwise picks evenly among all $n$ actions, the best included:

$$\text{target} = r + \gamma \left[ (1 - \varepsilon) \max_{a'} Q(s', a') + \frac{\varepsilon}{n} \sum_{a'} Q(s', a') \right].$$

With the row $[2, 6]$ and $\varepsilon = 0.2$, the row's mean is 4. So the bracket is
$0.8 \times 6 + 0.2 \times 4 = 5.6$,
and the target is $1 + 0.9 \times 5.6 = 6.04$. Counted action by action, action 0 has probability
$0.2 / 2 = 0.1$, and action 1 has the other 0.9. That gives the same 5.6.

A **backup diagram** shows what a target is made from. Open circles are states, and dots are actions.
Value flows from the bottom to the top. Here are our three targets for that example.
"""

# %%
pictures.target_backups()

# %% ask="expected-sarsa"

# %% [markdown]
r"""
### Exercise: `expected_sarsa_target`

Return the Expected SARSA target, for a row of any length and an `epsilon` from 0 to 1. It is the
reward alone if `terminated`.
"""

# %% exercise="expected_sarsa_target" points=2

# %% [markdown] why="expected_sarsa_target"
r"""
**Why it works.** Exploring picks evenly among all the actions, so on average it is worth the row's
mean. We split by *explore or exploit*, and not action by action, so ties need no care. At
$\varepsilon = 0$ this is Q-learning's target.
"""

# %% [markdown]
r"""
## Along the cliff

Cliff walking is a grid of 4 rows and 12 columns, with a cliff along the bottom between the start and
the goal. The four actions move up, right, down and left. Each step earns −1. Stepping off the cliff
earns −100, and puts you back at the start. We stop an episode after 200 steps.

Each method trains for 400 episodes on each of 20 seeds, with ε = 0.1, η = 0.5 and γ = 1. The "late
reward" is the mean reward per episode over the last 200. SARSA uses your loop. The other two
use `walk_the_cliff`, which is the same loop with another target. Afterwards we follow each table
greedily, to see its route.
"""

# %% ask="cliff-winner"

# %% shown_with="cliff"
from statistics import mode

from qpole.experiments.cliff import greedy_route, make_cliff, route_counts, walk_the_cliff


def train_sarsa(seed, epsilons=(0.1,) * 400, eta=0.5):
    """Play one episode for each ε. Return the table, and each episode's total reward."""
    env, rng = make_cliff(len(epsilons)), np.random.default_rng(seed)
    table, totals = np.zeros((48, 4)), []
    for epsilon in epsilons:

        def policy(state, epsilon=epsilon):
            return decide_action(table[state], epsilon, rng)

        totals.append(sarsa_episode(env, table, policy, eta, 1.0))
    return table, totals


targets = {  # each takes the reward, the next row, the next action, and `terminated`
    "Q-learning": lambda r, row, a, end: td_target(r, row, 1.0, end),
    "Expected SARSA": lambda r, row, a, end: expected_sarsa_target(r, row, 0.1, 1.0, end),
}
trained = {"Q-learning": [], "SARSA": [], "Expected SARSA": []}
for seed in pictures.with_progress(range(20), "Seeds"):
    trained["SARSA"].append(train_sarsa(seed))
    for name, target in targets.items():
        trained[name].append(walk_the_cliff(target, seed))

routes, curves = {}, {}
for name, results in trained.items():
    tables, totals = zip(*results)
    found = [greedy_route(table) for table in tables]
    routes[name] = mode(found)  # the most common one
    curves[name] = [moving_average(one_run, 30) for one_run in totals]
    late = np.mean(np.array(totals)[:, 200:])
    print(f"{name:14} late reward {late:.0f}; routes: {route_counts(found)}")

pictures.cliff_routes(routes)
pictures.bands(
    curves,
    "first episode of a window of 30",
    "reward per episode",
    ylim=(-100, 0),
    alt="The reward that each method earns while it trains. The levels are printed above.",
)

# %% reveal="cliff-winner"

# %% [markdown]
r"""
The first figure shows each method's most common route. The printed counts show that SARSA's route
varies between seeds, and that sometimes its greedy agent never reaches the goal. Because η is constant,
SARSA's table never settles. After some unlucky next actions, a useless action such as walking into a
wall can look best. While the agent trains, that action soon loses value, and the agent moves on. With
a frozen table, it repeats that action for ever.

Here are two of the tables. Each square shows its greedy action, and that action's value. Q-learning's
value assumes greedy play afterwards. SARSA's assumes that the agent goes on exploring. Compare the
squares beside the cliff.
"""

# %%
pictures.cliff_values({f"{name}, seed 0": trained[name][0][0] for name in ("Q-learning", "SARSA")})

# %% [markdown]
r"""
### Question: two routes

1. Explain Q-learning's route, and the reward that it earns while training, from its target.
2. What happens to SARSA's *target* as ε shrinks to 0? Must its *route* then become Q-learning's? Give
   a reason. To try it, run `table, _ = train_sarsa(0, np.linspace(0.1, 0, 400))` in a new cell, and
   then `pictures.cliff_routes({"SARSA": greedy_route(table)})`. The first argument is the seed, so
   try several.
"""

# %% [markdown] question="cliff" points=2
r"""
1. The max assumes that the agent will never explore. So the edge looks safe, and Q-learning finds the
   shortest route. But the real agent acts at random one time in ten, and beside the edge that
   sometimes costs 100. The SARSA targets include that cost, so those agents keep away from the edge.
2. The next action becomes the greedy one, so the target becomes Q-learning's. The route need not
   follow, and in the experiment it stays away from the edge. The steps along the edge still have low
   values, from the time when ε was larger. Only new visits could correct them, and with little
   exploration there are too few. Theory promises the shortest route only in the limit: every action
   must be tried infinitely often, while ε and η both shrink.

**Marking guide**

- 0.5 points: says that the max ignores exploration, so Q-learning takes the edge.
- 0.5 points: says that its random actions beside the edge lower its reward in training.
- 0.5 points: says that SARSA's target becomes Q-learning's as ε shrinks to 0.
- 0.5 points: gives a sound reason why SARSA's route does or does not move to the edge.

Accept "it stays away", from an experiment or from the old values. Accept also "it moves to the
edge", if the student measured that, or says that it needs enough further exploration and training.
"""

# %% [markdown]
r"""
## The largest guess is too large

Suppose that three actions are all truly worth 0, and that noise has put our estimates at
$[-0.4, 0.5, -0.1]$. They are right on average, but their max is 0.5. The max selects the highest
error, and bootstrapping passes it on as if it were a fact. This is **maximisation bias**.

**Double Q-learning** keeps two tables, which learn from different steps and so have different
errors. One *chooses* the next action, and the other *scores* it:

$$a^* = \arg\max_{a'} Q_\text{chooser}(s', a'), \qquad \text{target} = r + \gamma \, Q_\text{scorer}(s', a^*).$$

At each step a coin decides which table is the chooser, and that one is updated. If the chooser's row
is the one above and the scorer's is $[0.3, -0.2, 0.1]$, then action 1 is chosen, and scored as −0.2.
"""

# %% ask="double-q"

# %% [markdown]
r"""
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
Let us measure the bias. Every action is truly worth 0, and every estimate is noise with a standard
deviation of 1. We average 4,000 targets. With no bias, the average would be close to 0.
"""

# %% ask="bias-with-actions"

# %%
rng = np.random.default_rng(0)
counts = [1, 2, 4, 8, 16]
bias = {"Q-learning": [], "Double Q": []}
for num_actions in counts:
    first, second = rng.normal(0, 1, (2, 4000, num_actions))
    bias["Q-learning"].append(np.mean([td_target(0.0, row, 1.0, False) for row in first]))
    doubled = [double_q_target(0.0, a, b, 1.0, False) for a, b in zip(first, second)]
    bias["Double Q"].append(np.mean(doubled))
for name, means in bias.items():
    print(f"{name:11}", *[f"{mean:z5.2f}" for mean in means])
pictures.lines(
    bias,
    "number of actions",
    "mean target (the truth is 0)",
    x=counts,
    alt="Each method's mean target against the number of actions, as printed above.",
)

# %% reveal="bias-with-actions"

# %% [markdown]
r"""
## Training Double Q

Does the bias change what an agent *does*? In this task, going right from A ends the episode with
nothing. Going left leads to B, where each of ten actions is a *gamble*: it ends the episode with a random
reward. That reward has a mean of −0.1 and a standard deviation of 1. So going left is a mistake.
"""

# %%
pictures.gamble_diagram()

# %% [markdown]
r"""
The loop below is the whole of Double Q-learning. The agent acts on the sum of its two tables, and a
coin gives them their jobs. If we put *one* table in both places, your target becomes Q-learning's, so
the same loop trains both methods. We use ε = 0.1, η = 0.1 and γ = 1.
"""

# %%
LEFT = 0


def gamble_step(state, action, rng):
    """Return the next state, the reward, and `terminated`."""
    if state == "B":
        return "B", rng.normal(-0.1, 1), True
    return "B", 0.0, action != LEFT


def new_table():
    return {"A": np.zeros(2), "B": np.zeros(10)}  # a row per state


def train_on_gamble(double, seed, episodes=300):
    """Return whether each episode went left."""
    rng, went_left = np.random.default_rng(seed), []
    one = new_table()
    other = new_table() if double else one
    for _ in range(episodes):
        state, ended = "A", False
        while not ended:
            noise = 1e-9 * rng.random(len(one[state]))  # breaks ties at random
            action = decide_action(one[state] + other[state] + noise, 0.1, rng)
            after, reward, ended = gamble_step(state, action, rng)
            chooser, scorer = (one, other) if rng.random() < 0.5 else (other, one)
            target = double_q_target(reward, chooser[after], scorer[after], 1.0, ended)
            chooser[state][action] += 0.1 * (target - chooser[state][action])
            if state == "A":
                went_left.append(action == LEFT)
            state = after
    return went_left


lefts = {
    name: 100 * np.array([train_on_gamble(double, seed) for seed in range(300)])
    for name, double in {"Q-learning": False, "Double Q": True}.items()
}
for name, percent in lefts.items():
    early, late = percent[:, 10:50].mean(), percent[:, 250:].mean()
    print(
        f"{name:11} goes left in {early:.0f}% of episodes 10 to 49, and {late:.0f}% of the last 50"
    )
pictures.bands(
    lefts,
    "episode",
    "agents that go left (%)",
    levels=[5],
    ylim=(0, 100),
    alt="Q-learning soon goes left nearly always, and recovers slowly. Double Q falls from the start.",
)

# %% [markdown]
r"""
Double Q has costs too. Each table learns from only half of the steps. And when the actions really
differ, its target is too low on average, because the chooser sometimes picks a worse action.

### Question: a gamble that loses

1. Every action in B loses on average. Why does Q-learning still prefer going left for a time, and
   why does Double Q not?
2. The dotted line is at 5%. Why can neither method stay below it, however long it trains?
"""

# %% [markdown] question="gamble" points=2
r"""
1. After a few noisy rewards, at least one of B's ten estimates is very likely above 0. The target for
   going left is the largest of them, so left looks better than right, which is worth 0. In Double Q,
   the other table scores that lucky action. It learned from other rewards, so it does not share the
   luck, and on average it gives a value between its starting 0 and the true −0.1.
2. The agent explores with probability 0.1, and half of those choices in A are left. So even with
   perfect values, it goes left in 5% of its episodes.

**Marking guide**

- 1 point: says that the max of B's noisy estimates is above 0, and is the target for going left.
- 0.5 points: says that Double Q's scorer does not share the chooser's luck.
- 0.5 points: explains the 5% as ε divided between the two actions.
"""

# %% [markdown]
r"""
## The same brain, a different world

In MountainCar, a weak car in a valley must reach a flag on the hill to its right. It can get there
only by first driving up the slope on its left. It observes two numbers, position and velocity, and has
three actions: left, no push and right. Each step earns −1, and an episode is stopped after 200 steps,
so here *shorter* is better.

The `Brain` below is lesson 05's, unchanged. `train_on` is lesson 06's loop, with the task's own reward.
"""

# %%
from qpole.experiments.playing import train_on

env = gym.make("MountainCar-v0")
recipe = Recipe(num_bins=(12, 12), ranges=((-1.2, 0.6), (-0.07, 0.07)), eta=0.2)
brain = Brain(recipe, 3, np.random.default_rng(0))
reached = train_on(env, brain, 300, seed=0)  # True for each episode that ended at the flag
print("The flag was first reached in episode", reached.index(True))

# %% [markdown]
r"""
That is one seed, and lesson 07 showed how little one seed proves. `sweep_mountain_car` is the same
training, compiled, so we can run 30. We also try a second recipe, whose table starts at −200. That
is below every true value, since with γ = 0.99 even a car that never arrives has a return of −100.
"""

# %% ask="low-table"

# %%
from dataclasses import replace

from qpole.experiments.mountain_car import sweep_mountain_car

starts = {
    "table from 0 to 1": recipe,
    "table at −200": replace(recipe, initial_values=(-200, -200)),
}
rates = {}
for name, start in starts.items():
    arrivals = sweep_mountain_car(start, 1500, range(30))  # a row per seed
    rates[name] = 100 * arrivals.reshape(30, 15, 100).mean(axis=2)  # by blocks of 100 episodes
    print(f"{name:17}: {arrivals.any(axis=1).sum()} of 30 seeds ever reach the flag")
pictures.bands(
    rates,
    "episodes of training",
    "last 100 episodes: at the flag (%)",
    x=range(100, 1501, 100),
    middle="median",
    alt="How often each recipe reaches the flag as it trains.",
)

# %% reveal="low-table"

# %% [markdown]
r"""
### Question: what is general?

1. List what had to change to go from CartPole to MountainCar, and what did not.
2. ε is soon near zero, and every step earns the same −1. So how does a car with the usual table ever
   find the flag? Why does a car whose table starts at −200 not find it?
"""

# %% [markdown] question="general" points=1
r"""
1. The bins, the ranges and the number of actions changed, and so did the reward and the meaning of an
   ending. We also chose a smaller η. The indexing, the target, the update and the ε-greedy choice did
   not change.
2. By optimistic initial values. The table starts between 0 and 1, and each step earns −1. So tried
   actions lose value, and the least tried look best. That drives the car to new states until it finds
   the flag. In a table at −200, an action *gains* value when it is tried, so the car repeats itself.

**Marking guide**

- 0.5 points: says that the task's description changed, and that the learning rule did not.
- 0.5 points: says that optimistic starting values drive the car to new states, and that low ones do not.

The optimistic starting values may be named or described.
"""

# %% [markdown]
r"""
## Recap

| Method | Values the next state by | Policy | Good for |
| --- | --- | --- | --- |
| Q-learning | its best action | off | the best policy, while you act in another way |
| SARSA | the action really taken | on | doing well while still exploring |
| Expected SARSA | the average over what might be taken | on, as used here | the same, with less noise |
| Double Q | one table's choice, the other's score | off | noisy values and many actions |

All four bootstrap, and move a value by η times its TD error.

**Reading.** Sutton and Barto, sections 6.4 (SARSA), 6.5 (the cliff is Example 6.6), 6.6 (Expected
SARSA) and 6.7 (the gamble is Example 6.7). MountainCar is Example 10.1, and optimistic initial values
are in section 2.6. They write α for our η.

In [lesson 09](09_debugging.ipynb), you see what happens when one part of a learner is wrong.
"""
