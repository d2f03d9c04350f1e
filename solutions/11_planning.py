# %% [markdown]
r"""
# Lesson 11: Planning with a model

Q-learning finds values by trying things. But suppose that we know the rules of the world: what each
action can lead to, and how likely that is. Then we need no trials at all. We can *compute* the best
policy, which is called **planning**. This also gives us exact answers, against which we can test a
learner. You need only lessons 01 to 03.

**By the end you can:**

- write a small problem as a Markov decision process;
- compute the values of any policy, and find a best policy in two ways;
- say when Q-learning reaches the exact values, and when it does not.
"""

# %% setup=true
import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal
from qpole.experiments.planning import LimitedModel, frozen_lake, random_steps
from qpole.reference import MDP, update_q_table

# %% [markdown]
r"""
## Writing down the rules

A **Markov decision process**, or **MDP**, has states, actions, and **dynamics**
$p(s', r \mid s, a)$: the probability that action $a$ in state $s$ leads to state $s'$ and reward $r$.
*Markov* means that these probabilities depend only on $s$ and $a$, and not on how the agent got there.

Here is a small one. An agent stands at the bottom of a hill, in state 0. A prize waits at the top, in
state 1.

| State | Action | Probability | Next state | Reward | Terminated |
| --- | --- | --- | --- | --- | --- |
| 0 | 0, rest | 1 | 0 | 1 | no |
| 0 | 1, climb | 0.25 | 1 | 2 | no |
| | | 0.75 | 0 | −1 | no |
| 1 | 0, go down | 1 | 0 | 0 | no |
| 1 | 1, take the prize | 1 | 1 | 10 | yes |

Rules that a program can read are called a **model**. Ours are nested lists: `mdp[state][action]` is
a list of **outcomes**, and each outcome is a tuple `(probability, next_state, reward, terminated)`.
In the `def` lines below, `MDP` is our name for this shape of list.
"""

# %%
hill = [
    [[(1.0, 0, 1, False)], [(0.25, 1, 2, False), (0.75, 0, -1, False)]],  # state 0
    [[(1.0, 0, 0, False)], [(1.0, 1, 10, True)]],  # state 1
]
print(len(hill), "states and", len(hill[0]), "actions")
for probability, next_state, reward, terminated in hill[0][1]:
    print(f"climbing: {probability=}, {next_state=}, {reward=}, {terminated=}")

# %% [markdown]
r"""
### Exercise: `slippery_corridor`

Lesson 03's corridor now has a wet floor. Write its model.

```text
wall | 0 | 1 | 2 | 3 | 4 | exit, +1         (length = 5)
```

- The corridor's states are 0 to `length - 1`, and `length` is at least 1. The exit is state `length`.
- Action 0 moves one state left, and action 1 moves one state right. But with probability `slip`,
  which is a number from 0 to 1, the agent moves the *opposite* way.
- A move left from state 0 hits the wall, and stays in state 0.
- Any move that arrives at the exit earns 1 and is terminated. Every other move earns 0.
- Nothing happens in the exit itself: both of its actions have the one outcome `(1, length, 0, True)`.

Return nested lists like `hill`, with `length + 1` states. The outcomes of an action may be in any
order, and may have probability 0.
"""

# %% exercise="slippery_corridor" points=2

# %% [markdown] why="slippery_corridor"
r"""
**Why it works.** The action decides only the probabilities. The wall, the reward and the end of the
episode all depend on where the agent *arrives*, so one helper handles them for all four outcomes.
That is why an agent that chooses left and slips into the exit is still paid. The exit has its own
entry so that every `next_state` is a valid index.
"""

# %% [markdown]
r"""
## Looking one step ahead

The **state value** $V(s)$ is the return to expect from state $s$. Suppose that we have a guess at it
for every state. What is an action worth? Q-learning had to wait and see which outcome happened.
With a model, we can average over all of them:

$$Q(s, a) = \sum_{s', r} p(s', r \mid s, a) \, \big[ \, r + \gamma \, V(s') \, \big].$$

As in lesson 03, a terminated outcome has no future, so its bracket is just $r$.

On the hill, let us guess $V(0) = 4$ and $V(1) = 10$, with $\gamma = 0.9$. Resting has one outcome,
and is worth $1 \times (1 + 0.9 \times 4) = 4.6$. Taking the prize ends the episode, so it is worth 10.
"""

# %% ask="gamble-value"

# %% [markdown]
r"""
### Exercise: `action_values`

`mdp` is any model, with any number of actions. `values` is an array with one number per state.
Return $Q(s, a)$ for every action in `state`, in order, as an array or a list. In this exercise and
the later ones, leave the arguments unchanged.
"""

# %% exercise="action_values" points=2

# %% [markdown] why="action_values"
r"""
**Why it works.** Each bracket is a target like lesson 03's. Q-learning sees one of them per step, and
averages over time. Here the model lists them all, so one weighted sum gives the average exactly. The
probabilities add up to 1, so there is nothing to divide by.
"""

# %% [markdown]
r"""
## How good is a policy?

A **policy** $\pi$ says how the agent acts: $\pi(a \mid s)$ is the probability that it takes $a$ in $s$.
We store it as a table, `policy[state, action]`, in which each row adds up to 1. The values of a
policy are written $V^\pi$. Looking one step ahead with those values gives $Q^\pi(s, a)$: the return to
expect from taking $a$ first, and following $\pi$ afterwards. A state is worth the average of its
actions, weighted by how often the policy takes each:

$$V^\pi(s) = \sum_a \pi(a \mid s) \, Q^\pi(s, a).$$

This looks circular: $V$ needs $Q$, and $Q$ needs $V$. But we can start from any guess, and use the
equation as an update. One update of every state is called a **sweep**. (This is not lesson 07's
`sweep` over seeds.) Each sweep multiplies the largest error by $\gamma$ or less, because the old
guess enters only through $\gamma \, V(s')$. So with $\gamma < 1$, the errors shrink towards 0. This
method is **policy evaluation**.
"""

# %% ask="rest-for-ever"

# %% [markdown]
r"""
### Exercise: `evaluate_policy`

`policy` is an array with a row per state and a column per action. `gamma` is at least 0 and below 1.
Rewards may be negative.

1. Start with a value of 0 for every state.
2. Sweep: give each state its new value, using your `action_values`. You may use new values as soon
   as you have them, or only from the next sweep. Both reach the same answer.
3. Stop after a sweep in which no value changed by $\theta = 10^{-8}$ (`1e-8`) or more, up or down.

Return the values, as an array or a list.
"""

# %% exercise="evaluate_policy" points=3

# %% [markdown] why="evaluate_policy"
r"""
**Why it works.** `np.dot` multiplies each action's value by its probability, and adds the products.
When a whole sweep changes nothing, every state obeys its equation, and only $V^\pi$ does that. The
test needs a real copy of the old values, and the *absolute* change, because values can fall as well
as rise.
"""

# %% [markdown]
r"""
Try it on your corridor. On a dry floor, always going right should give the values from lesson 03.
"""

# %%
always_right = np.array([[0.0, 1.0]] * 6)
for slip in (0.0, 0.2, 0.5):
    corridor = LimitedModel(slippery_corridor(5, slip))  # this stops sweeps that never end
    values = evaluate_policy(corridor, always_right, 0.9)
    print(f"slip = {slip}:", np.round(values[:5], 3))

# %% [markdown]
r"""
It does: 1, 0.9, 0.81 and so on, counting back from the exit. Slips delay the reward, so they lower
every value.

## A frozen lake

Gymnasium's **FrozenLake** is a grid of 16 states. The agent starts at the top left, and earns 1 for
reaching the goal. The goal and the holes end the episode. The actions 0 to 3 are left, down, right
and up. The ice is very slippery: the agent moves in its chosen direction with probability 1/3, and
to each *side* of that direction with probability 1/3. It never slips backwards. A move into the
edge of the lake leaves it where it is.

`frozen_lake()` returns Gymnasium's own model. Here are the values of acting at random, with
$\gamma = 0.99$. Each square shows its state number, the policy's actions, and its value.
"""

# %%
at_random = np.full((16, 4), 0.25)
random_values = np.array(evaluate_policy(frozen_lake(), at_random, 0.99))
pictures.value_grids(
    {"acting at random": (random_values, at_random)},
    alt="A 4 by 4 lake with four holes. Acting at random is worth 0.012 at the start, and 0.434 "
    "beside the goal.",
)

# %% [markdown]
r"""
## A better policy

The start is worth about 0.01: this agent nearly always ends in a hole. But its values are still
useful, because they show which states are better than others. In each state, look one step ahead,
and take an action of highest value. That new policy is **greedy** for the values.

It cannot be worse than the old one. Being greedy for one step and then following the old policy is
at least as good, because a maximum is at least an average. The same holds for the second step, and
for every step after it. This is the **policy improvement theorem**.

### Exercise: `improve_policy`

`values` is an array with one number per state, of any sign. Return the greedy policy as an array,
with a row per state and a column per action. For example, if a state's action values are
$[2, 7, 5]$, its row is $[0, 1, 0]$. If actions tie, choose any of them, or share the probability among
them. Every state has the same number of actions.
"""

# %% exercise="improve_policy" points=1

# %% [markdown] why="improve_policy"
r"""
**Why it works.** Here we want to know *which* action is best, so it is `argmax` and not `max`. State
values alone cannot choose an action. We also need the model, to see where each action leads. That
is why an agent without a model learns $Q$ and not $V$.
"""

# %% [markdown]
r"""
The new policy has new values, so we can improve it again. **Policy iteration** repeats the two steps:

$$\pi_0 \xrightarrow{\text{evaluate}} V^{\pi_0} \xrightarrow{\text{improve}} \pi_1 \xrightarrow{\text{evaluate}} V^{\pi_1} \xrightarrow{\text{improve}} \pi_2 \; \dots$$

If a round gains nothing, the policy is already greedy for its own values. Such a policy is
**optimal**: no other policy has a higher value in any state.

### Exercise: `policy_iteration`

Start from `policy`, and use your last two functions in turn. Return a list of policies: first the one
that you were given, and then each improvement, in order.

Stop when a new policy raises no state's value by `1e-6` or more. You may keep that last policy in the
list, or leave it out. (Why not wait until the policy stays the same? Two equally good policies could
replace each other for ever.)
"""

# %% exercise="policy_iteration" points=2

# %% [markdown] why="policy_iteration"
r"""
**Why it works.** Every round that continues has raised some value and lowered none, so no policy can
come twice. There are only so many greedy policies, so the loop must end. The test looks at the
*largest* gain, because some states, such as the holes, never gain anything. Each policy is evaluated
once, and its values are kept for the next round.
"""

# %% ask="beside-the-goal"

# %%
policies = policy_iteration(frozen_lake(), at_random, 0.99)
rounds = {}
for number, policy in enumerate(policies[:4]):
    rounds[f"policy {number}"] = (evaluate_policy(frozen_lake(), np.array(policy), 0.99), policy)
    print(f"Policy {number}: the start is worth {rounds[f'policy {number}'][0][0]:.3f}")
pictures.value_grids(
    rounds, alt="The lake's values and arrows after each round. Most of the gain is in the first."
)

# %% reveal="beside-the-goal"

# %% [markdown]
r"""
With 4 actions in each of 11 states, there are over four million ways to draw the arrows. Two
improvements were enough to find a best one.

### Question: strange arrows

Look at the last policy.

1. In state 4, the arrow points left, into the edge of the lake. List where the agent can arrive after
   this action, and explain why it is better than the other three.
2. State 6 has the lowest value of all the ice, although the start is much further from the goal. Why?
"""

# %% [markdown] question="arrows" points=2
r"""
1. Left can move the agent up to state 0, move it down to state 8, or leave it in state 4. It never
   slips backwards, so it cannot fall into the hole on its right. Each other action falls into that
   hole one time in three.
2. State 6 has a hole on both sides, so every action there risks a hole with probability 1/3 or more.
   With γ = 0.99, a few more steps cost little, and a hole costs everything.

**Marking guide**

- 0.5 points: says that left in state 4 leads to state 0, 4 or 8.
- 0.5 points: says that left is the only action in state 4 that cannot reach the hole.
- 1 point: says that every action in state 6 risks a hole.
"""

# %% [markdown]
r"""
## Value iteration

Policy iteration works out each policy's values very precisely, and then throws the policy
away. We can skip that work, and improve in *every* update. The optimal values $V^*$ obey

$$V^*(s) = \max_a Q^*(s, a) = \max_a \sum_{s', r} p(s', r \mid s, a) \, \big[ \, r + \gamma \, V^*(s') \, \big].$$

This is **Bellman's optimality equation**, the equation of lesson 03 written for states. Using it as an
update is **value iteration**. On the hill, our guesses made resting worth 4.6. The new $V(0)$ is the
larger of that and your answer for climbing.

### Exercise: `value_iteration`

Return $V^*$, as an array or a list. Start, sweep and stop as in `evaluate_policy`. Again, `gamma` is
below 1, and rewards may be negative.
"""

# %% exercise="value_iteration" points=2

# %% [markdown] why="value_iteration"
r"""
**Why it works.** It differs from policy evaluation in one line: the best action replaces the policy's
average. The old guess still enters only through $\gamma \, V(s')$, so the errors still shrink with each
sweep. No policy is stored. When we want one, `improve_policy` reads it from the final values.
"""

# %%
best_values = np.array(value_iteration(frozen_lake(), 0.99))
last_values = evaluate_policy(frozen_lake(), np.array(policies[-1]), 0.99)
print("The two methods agree:", np.allclose(best_values, last_values, atol=1e-3))

# %% [markdown]
r"""
Two different methods give the same values, as they should. Both are forms of **dynamic
programming**.

## Does Q-learning find the same values?

Now we hide the model. Q-learning gets only sampled steps, and we compare its table with the exact
$Q^*$. In lesson 03's corridor, an action always had the same result. On ice, the targets for one cell
of the Q table (one state and one action) differ from step to step, so the cell has to *average* them.

The learning rate decides how. We will try rates that shrink. The $n$-th update of a cell uses

$$\eta_n = \frac{\eta}{n^{\text{decay}}},$$

where each cell has its own count, $n = 1, 2, 3, \dots$ A decay of 0 gives lesson 03's constant rate.
"""

# %% ask="running-average"

# %% [markdown]
r"""
### Exercise: `learn_from_steps`

`steps` is a list of tuples `(state, action, reward, next_state, terminated)`. Start from a Q table of
zeros with the given `shape`, which is (states, actions). Learn from each step once, in order, with the
learning rate $\eta_n$. Return the table.

Lesson 03's update is already imported:
`update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)`.
"""

# %% exercise="learn_from_steps" points=2

# %% [markdown] why="learn_from_steps"
r"""
**Why it works.** The rate should reflect how much evidence *this cell* has, so each cell has its own
count. With one count for the whole table, a rarely tried action would get a tiny rate before it had
learned anything. Counting before the update makes the first $n$ equal to 1, and avoids a division by 0.
"""

# %% ask="constant-or-shrinking"

# %% [markdown]
r"""
Each step starts from a random state and action, so every cell gets tried. We use $\gamma = 0.9$, which
learns faster than 0.99. Each rate is tried on eight seeds, because one run could be lucky.
Both axes are logarithmic: equal distances mean equal factors.
"""

# %%
lake = frozen_lake()
best_values = np.array(value_iteration(lake, 0.9))
exact = np.array([action_values(lake, state, best_values, 0.9) for state in range(16)])

counts = [250, 1000, 4000, 16_000, 64_000]
rates = {"constant 0.5": (0.5, 0), "constant 0.1": (0.1, 0), "1 / n^0.6": (1, 0.6)}
errors = {name: [] for name in rates}
for seed in pictures.with_progress(range(8), "Seeds"):
    steps = random_steps(lake, counts[-1], seed)
    for name, (eta, decay) in rates.items():
        tables = [learn_from_steps(steps[:count], (16, 4), 0.9, eta, decay) for count in counts]
        errors[name].append([np.abs(table - exact).mean() for table in tables])

pictures.bands(
    errors,
    "steps",
    "mean distance from Q*",
    alt="The error of three learning rates against the number of steps, on logarithmic axes.",
    x=counts,
    middle="median",
    xscale="log",
    yscale="log",
)

# %% reveal="constant-or-shrinking"

# %% [markdown]
r"""
### Question: choosing a learning rate

Q-learning is proved to reach $Q^*$ if every cell is updated again and again without end, and each
cell's rates meet two conditions. Their sum must be infinite, so that the cell can still move any
distance. The sum of their squares must be finite, so that the noise fades.

1. Which condition does a constant rate break? How does that show in the figure?
2. The rates $1, \tfrac12, \tfrac14, \tfrac18, \dots$ shrink too. Which condition do they break, and what
   would go wrong?
3. Many programs use a constant rate despite this. Describe a situation in which it is the better choice.
"""

# %% [markdown] question="rates" points=3
r"""
1. The second: the squares of a constant add up without limit. The noise never fades, so the
   curve for 0.1 becomes flat, above zero, and the curve for 0.5 even rises.
2. The first: these rates add up to only 2. After a few updates a cell can hardly move. It stays near
   its first targets, which were noisy, and were made from a table that was still wrong.
3. When the world changes, for example when a new hole opens in the ice. A constant rate forgets old
   evidence and follows the change. A rate that has become tiny would need a very long time.

**Marking guide**

- 0.5 points: says that a constant rate's squares have an infinite sum.
- 0.5 points: says that the error with a constant rate stops falling.
- 0.5 points: says that the rates 1, 1/2, 1/4, … have a finite sum.
- 0.5 points: says that with those rates, learning stops at wrong values.
- 1 point: describes a situation in which a constant rate is the better choice.

Sound situations include a changing world, targets that keep moving, and a world with no randomness,
where there is no noise to average.
"""

# %% [markdown]
r"""
### Question: why not plan for CartPole?

Lesson 02 turned CartPole's four numbers into a row of a table. Someone suggests running
`value_iteration` on those rows.

1. What would they need that Q-learning does not? How could they get it?
2. The rows are only roughly Markov. Give an example of two situations that share a row, and have
   different futures after the same push.
"""

# %% [markdown] question="rows-as-mdp" points=2
r"""
1. They need a model: the probability of each next row and reward, for every row and action. They
   could estimate it by playing many episodes and counting what follows what, or from the physics.
2. Two poles are in the same bin of angle, but one is at the bin's inner edge, and the other is about
   to pass the limit. After the same push, only the second falls. The row does not say which pole we
   have, though the earlier rows would give a clue.

**Marking guide**

- 0.5 points: says that value iteration needs a model of the dynamics.
- 0.5 points: gives a workable way to get a model.
- 1 point: gives two observations in one row that lead to different next rows or rewards.
"""

# %% [markdown]
r"""
## Recap

- An MDP's model lists the outcomes of each action. With it, Bellman's average can be computed exactly.
- Policy evaluation finds a policy's values. Being greedy for them gives a policy that is at least as
  good, and policy iteration repeats the two steps.
- Value iteration puts the maximum inside the sweep. Q-learning does the same with samples in place of
  the model, and its learning rate decides how well it averages them.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 3.1,
3.5 and 3.6 for MDPs and values, 4.1 to 4.4 for dynamic programming, and 2.5 for the conditions on the
learning rate. They write $\alpha$ for our $\eta$, and $v_\pi$ and $v_*$ for our $V^\pi$ and $V^*$.

[Lesson 12](12_prediction.ipynb) evaluates a policy without a model.
"""
