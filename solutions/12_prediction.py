# %% [markdown]
r"""
# Lesson 12: How far to look ahead

Q-learning's target is one real reward, followed by a guess. Why only one? We could wait for two
rewards, or for ten, or for the end of the episode, and guess less. This lesson tries them all.

To see the differences clearly, we keep the policy fixed, and only estimate its values. That is called
**prediction**. Lesson 11 did it with a model. Now we have only episodes.

**By the end you can:**

- estimate values by Monte Carlo, by TD(0), by $n$-step returns and with eligibility traces;
- explain how these methods trade bias against variance;
- compare methods fairly, against exact values.
"""

# %% setup=true
from collections.abc import Sequence

import numpy as np

from qpole import by_hand, check, explain, hint, pictures, predict, reveal
from qpole.experiments.prediction import RandomWalk

# %% [markdown]
r"""
## A random walk

A walker starts in the middle of five states, and steps left or right with equal chance. Leaving on the
right earns 1. Every other step earns 0, and leaving on either side ends the episode.

```text
end, 0 | 0 | 1 | 2 | 3 | 4 | end, +1
```

With $\gamma = 1$, a state's value is the chance of leaving on the right. Bellman's equation says that
each value is the mean of its two neighbours, with 0 and 1 at the ends. So the values lie on a straight
line: $\tfrac16, \tfrac26, \dots, \tfrac56$. We know the exact answer, and can measure each method's error.

In this lesson, an episode is two lists of the same length, with at least one step. At step `t`, the
walker leaves `states[t]` and earns `rewards[t]`. In formulas, those are $S_t$ and $R_{t+1}$. **The last
step terminates the episode**, and the place where it arrives is not in the list.
"""

# %%
walk = RandomWalk(size=5, left_reward=0)
print("exact values:", walk.exact.round(3))
for states, rewards in walk.episodes(3, seed=0):
    print("states", states, "rewards", rewards)

# %% [markdown]
r"""
## Monte Carlo: wait for the end

A value is an average return. So the most direct method is to finish the episode, see which return
followed each state, and average. Methods that learn from whole returns are called **Monte Carlo**.

We need the return $G_t$ from *every* step $t$. Each one can be made from the next:

$$G_t = R_{t+1} + \gamma \, G_{t+1},$$

and after the last step, the return is 0. With rewards 1, 2, 4 and $\gamma = 0.5$, work from the end:
$G_2 = 4$, then $G_1 = 2 + 0.5 \times 4 = 4$, then $G_0 = 1 + 0.5 \times 4 = 3$.

### Exercise: `all_returns`

`rewards` is a list of one or more numbers, and `gamma` is from 0 to 1. Return $[G_0, G_1, \dots]$ as a
list or an array, with one return per reward. Leave `rewards` as it is.
"""

# %% exercise="all_returns" points=1

# %% [markdown] why="all_returns"
r"""
**Why it works.** Going backwards, each return needs one multiplication and one addition. Calling
lesson 03's `discounted_return` for every step gives the same numbers, but adds up the later rewards
again and again. The results come out last step first, so the list is reversed at the end.
"""

# %% [markdown]
r"""
Each return is a target for the state that it started from. The update is the one that you know:

$$V(S_t) \leftarrow V(S_t) + \eta \, \big( G_t - V(S_t) \big).$$

For example, with $V(S_t) = 0.5$, $G_t = 1$ and $\eta = 0.1$, the new value is 0.55.

### Exercise: `monte_carlo_update`

`values` is an array with one number per state. Apply the update once for every step of the episode,
from first to last or from last to first. A state that was visited twice is updated twice. Change
`values` in place, and leave the two lists as they are. There is nothing to return.
"""

# %% exercise="monte_carlo_update" points=2

# %% [markdown] why="monte_carlo_update"
r"""
**Why it works.** `zip` pairs each state with the return that followed it. No target contains a value
from the table, so a wrong guess about one state cannot spread to another. The price is that nothing
can be learned until the episode is over. This is *every-visit* Monte Carlo. Another form uses only the
first visit to each state.
"""

# %% [markdown]
r"""
## TD(0): do not wait

The other extreme takes one real reward, and trusts the table for the rest. Learning a guess from a
guess is called **bootstrapping**. The target minus the old estimate is the **TD error** $\delta$ ("delta"):

$$\delta_t = R_{t+1} + \gamma \, V(S_{t+1}) - V(S_t).$$

It measures surprise: it is positive when a step goes better than expected. On the last step there is
no future, so 0 takes the place of $V(S_{t+1})$.

For example, a step leaves a state worth 4, earns 1, and reaches a state worth 2. With $\gamma = 0.5$,
$\delta = 1 + 0.5 \times 2 - 4 = -2$. If it were the last step, $\delta$ would be $1 - 4 = -3$.

### Exercise: `td_error`

`t` is a position in the episode, from 0 to `len(states) - 1`. Return $\delta_t$, and change nothing.
"""

# %% exercise="td_error" points=1

# %% [markdown] why="td_error"
r"""
**Why it works.** There are two look-ups: `states` turns a time into a state, and `values` turns a state
into an estimate. On the last step only the future disappears. The reward and the old estimate are
both still there.
"""

# %% [markdown]
r"""
**TD(0)** moves each state by a share of its error, as soon as the step is taken:

$$V(S_t) \leftarrow V(S_t) + \eta \, \delta_t.$$

The 0 in its name is explained at the end of this lesson.
"""

# %% ask="first-walk"

# %% [markdown]
r"""
### Exercise: `td_zero_update`

Apply this update for every step, from first to last. Each step's error uses the values as the earlier
steps have left them, just as if we were learning during the walk. Change `values` in place.
"""

# %% exercise="td_zero_update" points=2

# %% [markdown] why="td_zero_update"
r"""
**Why it works.** Step `t` reads nothing beyond `states[t + 1]`, so the same update could run while the
episode is still going on, or in a task that never ends. Q-learning is this update, applied to action
values, with the best next action's value as the guess.
"""

# %% ask="td-or-monte-carlo"

# %% [markdown]
r"""
All the values start at 0.5. After each walk we measure the **RMS error** (root mean square): square
each state's distance from its exact value, take the mean, and take the square root.
"""


# %%
def errors_of(update, walk, episodes, start, *settings):
    """Learn from `episodes` in turn, and return the error after each.

    `settings` are the last arguments of `update`: eta, gamma and any others.
    """
    values, errors = np.full(walk.size, start), []
    for states, rewards in episodes:
        update(values, states, rewards, *settings)
        errors.append(walk.error(values))
    return errors


runs = [walk.episodes(100, seed) for seed in range(100)]
methods = [
    ("Monte Carlo", monte_carlo_update, (0.02, 0.04)),
    ("TD(0)", td_zero_update, (0.05, 0.15)),
]
curves = {}
for name, update, rates in methods:
    for eta in rates:
        curves[f"{name}, η = {eta}"] = [errors_of(update, walk, run, 0.5, eta, 1) for run in runs]
pictures.bands(
    curves,
    "walks",
    "RMS error",
    alt="The error of Monte Carlo and of TD(0) over 100 walks, each with two learning rates.",
    x=range(1, 101),
    ylim=(0, None),
)

# %% reveal="td-or-monte-carlo"

# %% [markdown]
r"""
### Question: a new state

An agent has seen state B 100 times. Each time the episode ended at once, and the reward was 1 in 75 of
them and 0 in the others. Now it sees state A for the first time. It earns 0, moves to B, and then ends
with 0. Take $\gamma = 1$ and $V(B) = 0.75$.

1. What is the target for A under Monte Carlo, and under TD(0)?
2. Which is the better estimate, if the states are Markov? When could the other one be better?
"""

# %% [markdown] question="new-state" points=2
r"""
1. Monte Carlo's target is the return that followed, 0. TD(0)'s is 0 + V(B) = 0.75.
2. If B is Markov, its future does not depend on how we got there. So everything known about B applies,
   and 0.75 rests on 100 episodes where 0 rests on one. But B might stand for several situations, like a
   row of the CartPole table. If A always leads to a bad one, TD stays wrong about A, and Monte Carlo
   does not.

**Marking guide**

- 0.5 points: gives Monte Carlo's target as 0.
- 0.5 points: gives TD(0)'s target as 0.75.
- 0.5 points: prefers TD(0) for Markov states, because it uses what is known about B.
- 0.5 points: gives a case in which Monte Carlo's estimate is better.

Such cases include a state that is not Markov, and a badly wrong V(B).
"""

# %% [markdown]
r"""
## In between: $n$ steps

The **$n$-step return** takes $n$ real rewards, and then a guess:

$$G_{t:t+n} = R_{t+1} + \gamma R_{t+2} + \dots + \gamma^{n-1} R_{t+n} + \gamma^n \, V(S_{t+n}).$$

If the episode ends within those $n$ steps, we take the rewards that there are, and add no guess. So
$n = 1$ gives TD(0)'s target, and a large enough $n$ gives Monte Carlo's. Here is an episode of three steps,
with $\gamma = 0.5$.

| `t` | 0 | 1 | 2 |
| --- | --- | --- | --- |
| value of `states[t]` | 4 | 2 | 6 |
| `rewards[t]` | 1 | 2 | 4 |

From step 0, the 1-step return is $1 + 0.5 \times 2 = 2$. The 2-step return is
$1 + 0.5 \times 2 + 0.25 \times 6 = 3.5$.
"""

# %% ask="two-step-return"

# %% [markdown]
r"""
### Exercise: `n_step_return`

`t` is a position in the episode. `n` is at least 1, and may reach far beyond the end. Return
$G_{t:t+n}$, and change nothing. Remember that $R_{t+1}$ is `rewards[t]`.
"""

# %% exercise="n_step_return" points=3

# %% [markdown] why="n_step_return"
r"""
**Why it works.** A slice stops at the end of a list by itself, so short episodes need no special case
for the rewards. `enumerate` counts from the start of the slice, which is the delay from step `t`. The
rewards use the powers 0 to $n - 1$, so the guess gets the power $n$. It is added only if the walker is
still in some state after $n$ steps.
"""

# %% [markdown]
r"""
## Bias and variance

A target can be wrong in two ways. Its **bias** is how far its *average* lies from the true value. Its
**variance** is how much it differs from one episode to the next. We will plot the square root of the
variance, the standard deviation, which has the same units as a value.

We need a longer walk: 19 states, with −1 for leaving on the left. The table is all zeros, as at the
start of learning. State 14 is really worth 0.5. Here are its targets, from 200 walks for each seed.
"""

# %% shown_with="bias-and-variance"
long_walk = RandomWalk(size=19, left_reward=-1)
zeros, ns = np.zeros(19), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
bias, spread = [], []
for seed in range(10):
    walks = long_walk.episodes(200, seed, start=14)
    targets = np.array([[n_step_return(zeros, *one, 0, n, 1) for n in ns] for one in walks])
    bias.append(long_walk.exact[14] - targets.mean(axis=0))
    spread.append(targets.std(axis=0))
pictures.bands(
    {"bias": bias, "standard deviation": spread},
    "n",
    "error of the target",
    alt="As n grows, bias falls from 0.5 to 0, and standard deviation rises from 0 to about 0.85.",
    x=ns,
    levels=[0],
    xscale="log",
)

# %% [markdown]
r"""
A larger $n$ removes bias, and adds variance. Which matters more when we learn? The next cell uses your
function as the target of an update. It measures the mean error over the first ten walks, so it rewards
*fast* learning.
"""

# %% ask="best-n"


# %% shown_with="bias-and-variance"
def n_step_update(values, states, rewards, eta, gamma, n):
    for t in range(len(states)):
        error = n_step_return(values, states, rewards, t, n, gamma) - values[states[t]]
        values[states[t]] += eta * error


etas = [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0]
long_runs = [long_walk.episodes(10, seed) for seed in range(20)]


def early_errors(update, setting):
    """For each seed and each learning rate, the mean error over ten walks, cut off at 1."""
    with np.errstate(all="ignore"):  # some settings make the values overflow
        errors = [
            [errors_of(update, long_walk, run, 0.0, eta, 1, setting) for eta in etas]
            for run in long_runs
        ]
        return np.fmin(np.mean(errors, axis=2), 1)


pictures.bands(
    {f"n = {n}": early_errors(n_step_update, n) for n in (1, 4, 16, 64)},
    "learning rate η",
    "mean RMS error",
    alt="The error over the first ten walks against the learning rate, for four values of n.",
    x=etas,
    ylim=(0.2, 0.6),
)

# %% reveal="best-n"

# %% [markdown]
r"""
### Question: reading the two figures

1. In the figure of bias and standard deviation, why is the bias exactly 0.5 for $n$ = 1, 2 and 4? What
   would it be if the table held the exact values?
2. A friend tests every $n$ with $\eta = 0.8$, and concludes that looking further ahead only does harm.
   Use the figure of error against learning rate to say what is wrong with that test, and how to make
   it fair.
"""

# %% [markdown] question="bias-and-variance" points=2
r"""
1. State 14 is five steps from leaving, so four steps never reach a reward. The target is then the
   table's guess, 0, while the true value is 0.5. With the exact values in the table, the bias would be
   0 for every n: it comes only from wrong guesses.
2. A rate of 0.8 suits n = 1, but is far too large for noisier targets. With a rate near 0.4, n = 4 beats
   every result of n = 1. A fair test gives each n its own best rate, and uses several seeds.

**Marking guide**

- 0.5 points: says that four steps reach no reward, so the target is the table's 0.
- 0.5 points: says that exact values in the table would leave no bias.
- 0.5 points: says that the best learning rate depends on n.
- 0.5 points: says that a fair test gives each n its own best learning rate.
"""

# %% [markdown]
r"""
## Eligibility traces

An $n$-step learner must remember its last $n$ steps, and wait $n$ steps before each update. We can get a
similar effect with no waiting, by looking *back*. When a step brings a surprise, give a share of it to
all the states that led there, and most to the recent ones.

Each state keeps an **eligibility trace** $z(s)$, which says how large its share is. All traces are 0 at
the start of an episode. At each step:

1. Every trace fades: $z(s) \leftarrow \gamma \lambda \, z(s)$.
2. The state being left gets 1 more: $z(S_t) \leftarrow z(S_t) + 1$.
3. Work out the step's TD error $\delta_t$, once, from the present values.
4. Every state moves: $V(s) \leftarrow V(s) + \eta \, \delta_t \, z(s)$.

This is **TD($\lambda$)**, and $\lambda$ ("lambda") is from 0 to 1. With $\lambda = 0$, only the present state has
a trace, which gives TD(0). With $\lambda = 1$, each error reaches back to the start of the episode, much
as in Monte Carlo.

On the walk that you did by hand, through states 2, 3 and 4, only the last step had an error, of 0.5.
With $\gamma = 1$ and $\lambda = 0.5$, the three traces are then 0.25, 0.5 and 1. So with $\eta = 0.1$, the
three values rise by 0.0125, 0.025 and 0.05.
"""

# %% ask="trace-of-a-revisit"

# %% [markdown]
r"""
### Exercise: `td_lambda_update`

Apply the four steps above for every step of the episode, from first to last. Change `values` in place.
The argument is called `lam`, because `lambda` is a keyword in Python.
"""

# %% exercise="td_lambda_update" points=3

# %% [markdown] why="td_lambda_update"
r"""
**Why it works.** A state that was left $k$ steps ago has $(\gamma \lambda)^k$ of that visit in its trace, so
it collects the later errors with those weights. If the values did not move during the episode, this
sum would equal the error against a blend of *all* the $n$-step returns, with weights
$(1 - \lambda) \lambda^{n-1}$. That blend is called the $\lambda$-return. The traces are made inside the
function, so one episode's errors never reach the states of another.
"""

# %%
pictures.bands(
    {f"λ = {lam}": early_errors(td_lambda_update, lam) for lam in (0, 0.4, 0.8, 0.95)},
    "learning rate η",
    "mean RMS error",
    alt="The error against the learning rate, for four values of lambda. The lowest valleys are for "
    "0.4 and 0.8. The curves for 0.8 and 0.95 rise out of the figure at large rates.",
    x=etas,
    ylim=(0.2, 0.6),
)

# %% [markdown]
r"""
The curve for $\lambda = 0$ is the curve for $n = 1$, since both are TD(0). A $\lambda$ between the extremes
learns about as fast as the best $n$, and never has to wait.

### Question: too much of a trace

1. With $\lambda = 0.95$ and a large $\eta$, the error leaves the top of the figure. Suppose that the walker
   has moved back and forth between two states for a long time. Roughly how large are their traces, and
   what does that do to an update with $\eta = 0.6$?
2. Suggest a change to step 2 that would reduce this problem, and say why it would.
"""

# %% [markdown] question="large-traces" points=2
r"""
1. Each state gets 1 more on every second step, so its trace approaches 1 / (1 − 0.95²), which is about
   10. The value then moves by about 6 times the error. It jumps far past its target, which makes the
   next error larger still.
2. Set the trace to 1, in place of adding 1. No trace can then exceed 1, so no value moves by more than
   η times the error. This is called a replacing trace.

**Marking guide**

- 0.5 points: says that the traces grow well above 1.
- 0.5 points: says that an update then moves a value past its target.
- 1 point: suggests a change that keeps the traces small, and says why it helps.

Accept any size of trace from 3 to 20. The change may be to replace the traces, or to cap them.
"""

# %% [markdown]
r"""
## Recap

- Monte Carlo learns from whole returns. Its targets do not depend on the table, but they vary a lot.
- TD(0) bootstraps. Its targets usually vary less, but are biased while the table is wrong.
- $n$-step returns and eligibility traces lie between the two, and often learn faster than either.
- To compare methods, give each its own best learning rate, and use many seeds.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): sections 5.1,
6.1 to 6.3, 7.1, 12.1 and 12.2. Our three comparisons repeat parts of their Example 6.2, Figure 7.2 and
Figure 12.6. They write $\alpha$ for our $\eta$.

[Lesson 13](13_dyna.ipynb) joins learning and planning in one agent.
"""
