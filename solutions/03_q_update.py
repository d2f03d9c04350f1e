# %% [markdown]
r"""
# Lesson 03: Learning from one step

When the pole falls, the last push is rarely the cause. The mistake came earlier, and nothing went
wrong at the time. How can a reward that arrives late teach an action that was taken early? The
answer is one line of arithmetic, called **Q-learning**. We reach it in small steps.

| Part | Asks |
| --- | --- |
| 1. The return | What does the agent want? |
| 2. Values | What would it need to know? |
| 3. Bellman's equation | How are the true values related to each other? |
| 4. The target | What does one step tell us? |
| 5. The update | How does the table change? |
| 6. Three experiments | Does it work? |

This is the longest of the first six lessons. The end of part 3 is a good place for a break.

**By the end you can:**

- compute a discounted return, and say what the value of an action or a state means;
- compute the average in Bellman's equation, and get the Q-learning target from it;
- update a table by hand and in code, and watch values flow backwards.
"""

# %% setup=true
from collections.abc import Sequence

import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal

# %% [markdown]
r"""
## 1. The return

An agent should care about all the rewards to come, not only the next. Their total is called the
**return**. We count later rewards for less, using a **discount** $\gamma$ ("gamma") from 0 to 1.
The return from time $t$ is

$$G_t = R_{t+1} + \gamma \, R_{t+2} + \gamma^2 R_{t+3} + \dots$$

Here $R_{t+1}$ is the reward for the step that we are about to take, and it counts in full. With
$\gamma = 0.9$, the rewards 1, 2 and 4 give

$$G_t = 1 + 0.9 \times 2 + 0.81 \times 4 = 6.04.$$

A discount below 1 keeps the total finite in a task that never ends. It also makes the agent want
good things sooner and bad things later. That suits us: we want a fall to come as late as possible.
"""

# %% ask="return-sum"

# %% [markdown]
r"""
### Exercise: `discounted_return`

`rewards` is a list of one or more numbers, in the order that they arrive, and `gamma` is from 0
to 1. Return $G_t$, and leave the list as it is.
"""

# %% exercise="discounted_return" points=1

# %% [markdown] why="discounted_return"
r"""
**Why it works.** A reward's position in the list is its delay in steps, and `enumerate` supplies
it. The first has delay 0 and $\gamma^0 = 1$, so it counts in full with no special case.
"""

# %% [markdown]
r"""
Gymnasium pays 1 a step, but our agent will get a different reward: 0 for an ordinary step, and −1
for a fall. (Lesson 06 adds +1 for a success.)
"""

# %% ask="distant-fall"

# %%
returns = {}
for discount in (0.5, 0.9, 0.99):
    futures = [[0] * delay + [-1] for delay in range(101)]
    returns[f"γ = {discount}"] = [discounted_return(future, discount) for future in futures]
pictures.lines(
    returns,
    "ordinary steps before the fall",
    "return",
    alt="The return rises from -1 towards 0 as the fall comes later, most slowly for 0.99.",
)

# %% reveal="distant-fall"

# %% [markdown]
r"""
For $\gamma < 1$, the weights $1, \gamma, \gamma^2, \dots$ add up to $1 / (1 - \gamma)$. That is a rough
measure of how many steps ahead the agent looks. Our recipe uses 0.99, so about 100 steps, or two seconds.

## 2. Values

CartPole is too big to check by hand, so here is a corridor of five states. Action 0 moves left, and
action 1 moves right. In state 0, moving left hits the wall, and the agent stays where it is.
Stepping into the exit earns 1 and terminates the episode. Every other step earns 0. We use
$\gamma = 0.9$.

```text
wall | 0 | 1 | 2 | 3 | 4 | exit, +1
```

A **value** is the return that we can expect. It depends on how the agent acts afterwards, so we have
to say how. A star means "with the best possible actions", or **optimal**.

- The **action value** $Q^*(s, a)$ is the return to expect if you take action $a$ in state $s$, and
  act as well as possible *after that*.
- The **state value** $V^*(s)$ is the return to expect from $s$ if the first action is the best one
  too. So it is the largest action value there: $V^*(s) = \max_a Q^*(s, a)$.

(Any other policy $\pi$ has values too, written $Q^\pi$ and $V^\pi$. They are never higher.)

From state 4, going right earns 1 at once, so $Q^*(4, \text{right}) = 1$. From state 3, going right
earns 0 and then 1, so $Q^*(3, \text{right}) = 0 + 0.9 \times 1 = 0.9$.
"""

# %% ask="corridor-value"

# %% [markdown]
r"""
If we knew $Q^*$, acting would be easy: in each state, take the action with the largest value. But
the agent does not know it. It keeps a **Q table** of *estimates*, written $Q(s, a)$ with no star,
with a row for each state and a column for each action. Each entry is a *cell* of the table.
Learning means moving $Q$ towards $Q^*$.

Our table starts as random guesses. Random numbers in this course come from a NumPy *generator*,
always called `rng`, so that a seed can repeat a whole run. `rng.random()` draws one number from
$[0, 1)$: from 0 up to, but not including, 1. The draw is *uniform*, so no part of that range is more
likely than another. `rng.random(shape)` fills a whole array, whose shape you give as a tuple.

### Exercise: `make_q_table`

Return a NumPy array with `num_states` rows and `num_actions` columns. Every cell gets its own
value, drawn from `rng`, uniform on $[0, 1)$.
"""

# %% exercise="make_q_table" points=1

# %% [markdown] why="make_q_table"
r"""
**Why it works.** A shape lists rows first, so `q_table[state]` is that state's values, one per
action. The numbers come from the `rng` that was passed in, not from `np.random`, so the caller's
seed decides the table and nothing else in the program can disturb it.
"""

# %% [markdown]
r"""
## 3. Bellman's equation

How can estimates get better without waiting for the whole future? Take a factor of $\gamma$ out of
the return:

$$G_t = R_{t+1} + \gamma \, (R_{t+2} + \gamma \, R_{t+3} + \dots) = R_{t+1} + \gamma \, G_{t+1}.$$

So a return is one reward, plus the discounted return from the next state. Values work in the same
way. Suppose that action $a$ in state $s$ earns the reward $r$, and leads to the next state $s'$
("s prime"). The best that we can expect from there is $V^*(s')$. In the corridor, then,

$$Q^*(s, a) = r + \gamma \, V^*(s').$$

Check it: $Q^*(3, \text{right}) = 0 + 0.9 \times V^*(4) = 0.9$, as before. The exit has the value 0,
because nothing comes after it.

### When a step can go two ways

In most tasks, the same action in the same state can have different results. Give the corridor a
**stiff door**: going right in state 4 now opens it only one time in four. Otherwise the agent earns 0
and stays in state 4.

We then need the **expected value**, written $\mathbb{E}$. It is an average in which each outcome is
weighted by its probability. Let us test the guess that $Q^*(4, \text{right})$ is now 0.77. Going right is
still best, so $V^*(4)$ would be 0.77 too.

| Outcome | Probability | $r + \gamma \, V^*(s')$ | Product |
| --- | --- | --- | --- |
| the door opens | 0.25 | $1 + 0 = 1$ | 0.25 |
| the door stays shut | 0.75 | $0 + 0.9 \times 0.77 = 0.69$ | 0.52 |
| **expected value** | | | **0.77** |

We put 0.77 in, and 0.77 came out. A wrong guess does not do that: 0.5 would give 0.59, and 1 would
give 0.925. The true values are the ones that agree with themselves, in every state and for every action.
That is **Bellman's equation** for the optimal values:

$$Q^*(s, a) = \mathbb{E} \big[ \, r + \gamma \max_{a'} Q^*(s', a') \, \big].$$

The $\max$ over every next action $a'$ is just $V^*(s')$, written out. The equation needs Markov
states: what follows $s'$ must not depend on how we got there. A task with such states, actions and
rewards is called a **Markov decision process**.
"""

# %% ask="bellman-average"

# %% [markdown]
r"""
## 4. The target

To compute that average, we needed the probabilities. Our agent does not know them. But each real
step shows it *one* outcome, and likely outcomes come more often. Such an outcome is a **sample**.

These **backup diagrams** show the difference. A black dot is an action, a circle is a state, and a
square is the end of an episode. Time runs down the page, and value is carried back up.
"""

# %%
pictures.backup_diagrams()

# %% [markdown]
r"""
The agent does not know $Q^*$ either, so it uses its own table in its place. Bellman's right-hand
side, with one sample and with $Q$ for $Q^*$, is called the **target**:

$$\text{target} = \begin{cases} r & \text{if the episode terminated} \\ r + \gamma \max_{a'} Q(s', a') & \text{otherwise.} \end{cases}$$

So one estimate is improved with the help of another. This is called **bootstrapping**.

After a fall there is no future, so only the reward is left. An episode that is only *truncated*
takes the second line: we stopped watching, but the pole still had a future.

For example, with $r = 1$, $\gamma = 0.9$ and a next row of $[4, 10]$, the target is
$1 + 0.9 \times 10 = 10$. If the episode had terminated, it would be 1.
"""

# %% ask="two-targets"

# %% [markdown]
r"""
### Exercise: `td_target`

`next_values` is the next state's row: an array with one value per action, of any length and sign.
`terminated` is `True` or `False`. Return the target, as one number. (TD stands for *temporal
difference*, because we will compare the estimates of two moments in time.)
"""

# %% exercise="td_target" points=2

# %% [markdown] why="td_target"
r"""
**Why it works.** We want what the best next action is *worth*, so it is `max` and not `argmax`.
Only the future is discounted, because the reward has already arrived. After a fall, the next
state's row holds numbers like any other, but no step will ever be taken from there: using them
would mix a meaningless guess into the one target that we know exactly.
"""

# %% [markdown]
r"""
## 5. The update

The target minus the old estimate is the **TD error**, $\delta$ ("delta"). It is positive when the
step went better than the table expected, and negative when it went worse.

The target holds one real reward, so it brings new information. But it is only one sample, so we move only
part of the way towards it. That fraction is the **learning rate** $\eta$ ("eta"). Many books write it
$\alpha$ ("alpha"), and call it the *step size*.

$$\delta = \text{target} - Q(s, a), \qquad Q(s, a) \leftarrow Q(s, a) + \eta \, \delta.$$

The arrow means "becomes". This update is Q-learning. Here is an example, with $\eta = 0.25$ and
$\gamma = 0.9$. In state 0 the agent takes action 0, earns 1, and arrives in state 1.

| | action 0 | action 1 |
| --- | --- | --- |
| **state 0** | **2** | 3 |
| **state 1** | 4 | 10 |

1. The target is $1 + 0.9 \times 10 = 10$, as before.
2. The old estimate is 2, so the TD error is $10 - 2 = 8$.
3. The new estimate is $2 + 0.25 \times 8 = 4$.

The other three cells stay as they are. In state 0, the agent now prefers action 0.
"""

# %% ask="one-update"

# %% [markdown]
r"""
### Exercise: `update_q_table`

`q_table` is a two-dimensional array. `state` and `next_state` are row numbers, which may be equal,
and `action` is a column number. Apply the update to that one cell, *in place*: change the array
that you were given. There is nothing to return. Use your `td_target`.
"""

# %% exercise="update_q_table" points=2

# %% [markdown] why="update_q_table"
r"""
**Why it works.** The step is evidence about one thing, the action taken in the state that was left,
so one cell changes. The next state's row is only read. Assigning to `q_table[state, action]` alters
the caller's array, which assigning to a plain variable would not. The same update can be written
as a blend, $(1 - \eta) \, Q + \eta \cdot \text{target}$, which shows old evidence fading by a
factor of $1 - \eta$ with each visit.
"""

# %% [markdown]
r"""
## 6. Three experiments

### Values flow backwards

We go back to the first corridor, whose door always opens. The table starts at zero. The agent walks
straight from state 0 to the exit, and your function updates the table after each step, with
$\eta = 0.5$. Then it walks again, 20 times in all.
"""

# %% ask="corridor-walk"


# %%
def corridor_step(state, action):
    next_state = max(state + (1 if action == 1 else -1), 0)
    at_exit = next_state == 5
    return next_state, float(at_exit), at_exit


table = np.zeros((6, 2))  # the last row is the exit
snapshots, tables = {}, {}
for episode in range(1, 21):
    for state in range(5):
        next_state, reward, terminated = corridor_step(state, 1)
        update_q_table(table, state, 1, reward, next_state, terminated, 0.5, 0.9)  # η, γ
    if episode in (1, 3, 6, 20):
        snapshots[f"after walk {episode}"] = table[:5, 1].copy()
        tables[f"after walk {episode}"] = table.copy()
        print(f"Q(state, right) after walk {episode:2}:", table[:5, 1].round(2))

pictures.values_and_arrows(
    tables,
    columns=6,
    ends={5: "exit\n+1"},
    alt="The corridor after 1, 3, 6 and 20 walks. Each square shows its value and best action.",
)

# %% reveal="corridor-walk"

# %% [markdown]
r"""
Each square shows $V(s) = \max_a Q(s, a)$, the table's estimate of the state's value. Its arrow is
the action with that value, and two arrows mean a tie. After 20 walks, every estimate is within 0.01
of $V^*$.

### Samples in place of an average

Now the stiff door. The agent stands in state 4 and tries the door 200 times, going back to state 4
whenever it opens. Nobody tells it the probability. Can it still find the value 0.77? One agent could
be lucky, so we run 100, each with its own seed.
"""

# %% ask="stiff-door"


# %%
def try_the_door(eta, seed, tries=200):
    """Return the estimate of Q(4, right) after each try."""
    rng, table, estimates = np.random.default_rng(seed), np.zeros((6, 2)), []
    for _ in range(tries):
        opens = bool(rng.random() < 0.25)
        update_q_table(table, 4, 1, float(opens), 5 if opens else 4, opens, eta, 0.9)
        estimates.append(table[4, 1])
    return estimates


doors = {f"η = {eta}": [try_the_door(eta, seed) for seed in range(100)] for eta in (0.5, 0.1)}
for name, agents in doors.items():
    last = [estimates[-1] for estimates in agents]
    print(f"{name}: mean {np.mean(last):.2f}, lowest {min(last):.2f}, highest {max(last):.2f}")
print("One agent's last estimates, with η = 0.5:", np.round(doors["η = 0.5"][1][-8:], 2))

pictures.bands(
    doors,
    "tries",
    "Q(4, right)",
    x=range(1, 201),
    middle="median",
    levels=[0.77],
    alt="Both medians rise to about 0.77. With η = 0.5 the rise is faster and the band is wider.",
)

# %% reveal="stiff-door"

# %% [markdown]
r"""
The dotted line is the true value. At each try, half of the agents are inside the band, a quarter are
above it, and a quarter are below.

### Acting at random

Last, the door opens every time again. We start from your random table, and the agent *wanders*: it
tosses a coin at each step, for 200 episodes, and never looks at its table to choose.
"""

# %% ask="wanderer-values"

# %% shown_with="wanderer"
rng = np.random.default_rng(0)
table = np.array(make_q_table(6, 2, rng), dtype=float)
for _ in range(200):
    state, terminated = 0, False
    while not terminated:
        action = int(rng.integers(2))
        next_state, reward, terminated = corridor_step(state, action)
        update_q_table(table, state, action, reward, next_state, terminated, 0.5, 0.9)
        state = next_state

exact = [discounted_return([0] * (4 - state) + [1], 0.9) for state in range(5)]
print("Q(state, left):  ", table[:5, 0].round(3))
print("Q(state, right): ", table[:5, 1].round(3))
print("Q*(state, right):", np.round(exact, 3))

# %% reveal="wanderer-values"

# %% [markdown]
r"""
The policy that acts, here the coin, is called the **behaviour policy**. The policy whose values are
learned is the **target policy**. A method in which they can differ is **off-policy**.

### Question: which policy is learned?

1. Work out $Q^*(2, \text{left})$, show your calculation, and compare it with the output.
2. Which part of the target makes Q-learning off-policy? Say why the agent's bad moves do not
   lower the values of its good ones.
3. The exit's row still holds its random starting values. Why did they do no harm?
"""

# %% [markdown] question="wanderer" points=3
r"""
1. Going left earns 0 and leads to state 1, whose best value is 0.729. So it is worth
   0 + 0.9 × 0.729 = 0.656, as in the output.
2. The max. The target uses the best action in the next state, whichever action the agent then
   takes. So a bad move changes only its own cell, and the values are those of the best route.
3. The step into the exit is terminated, so its target is the reward alone and that row is never
   used.

**Marking guide**

- 1 point: gets 0.656 for Q*(2, left), and shows the calculation.
- 0.5 points: names the max over the next actions as what makes Q-learning off-policy.
- 0.5 points: says that a target does not depend on the action that the agent takes next.
- 1 point: says that the step into the exit is terminated, so the exit's row is never used.

The calculation may be 0.9 × 0.729, or 0.9 to the power 4. For the third item, accept also that a
bad move changes only its own cell.
"""

# %% [markdown]
r"""
### A room

The same update works in any task with a table. Here the agent wanders in a room, with four actions.
One corner is an exit, worth +1, and the square below it is a hole, worth −1. Follow the arrows from
any square.
"""


# %%
def room_step(state, action):
    row, column = divmod(state, 4)  # 3 rows of 4 squares
    down, across = [(0, -1), (0, 1), (-1, 0), (1, 0)][action]  # left, right, up, down
    next_state = 4 * min(max(row + down, 0), 2) + min(max(column + across, 0), 3)
    return next_state, {3: 1.0, 7: -1.0}.get(next_state, 0.0), next_state in (3, 7)


room = np.array(make_q_table(12, 4, rng), dtype=float)
for _ in range(1000):
    state, terminated = 8, False
    while not terminated:
        action = int(rng.integers(4))
        next_state, reward, terminated = room_step(state, action)
        update_q_table(room, state, action, reward, next_state, terminated, 0.5, 0.9)
        state = next_state

pictures.values_and_arrows(
    {"after 1,000 random episodes": room},
    columns=4,
    ends={3: "exit\n+1", 7: "hole\n−1"},
    alt="A room of 12 squares. Values rise towards the exit, and every arrow is on a shortest route.",
)

# %% [markdown]
r"""
## Recap

- $Q^*(s, a)$ is the expected return of taking $a$ in $s$, and acting as well as possible afterwards.
  $V^*(s)$ is the largest of them. The table $Q$ is our estimate.
- Bellman's equation is an average over outcomes. The target is one sample of it, and it bootstraps:
  one real reward plus a discounted estimate, or the reward alone after a fall.
- Each update moves one cell by $\eta$ times the TD error, and so rewards spread backwards.
- Q-learning is off-policy.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): section 3.3
for returns, 3.5 and 3.6 for values and Bellman's equation, 6.1 for the TD error, and 6.5 for
Q-learning. They write $q_*$ and $v_*$ for our $Q^*$ and $V^*$, and $\alpha$ for our $\eta$.

A cell learns only when its action is tried. [Lesson 04](04_exploration.ipynb) makes sure that it is.
"""
