# %% [markdown]
r"""
# Lesson 02: From numbers to rows

Our agent will keep what it learns in a table, with a row for each situation and a column for each
action. But an observation is four real numbers, and the agent almost never sees the same
four twice. With a row for each, it would have no chance to use what it had learned.

So we **discretise**: we cut each variable's range into a few **bins**, and treat all observations
that fall in the same bins as the same situation. This is called **state aggregation**, because many
of CartPole's states then share one row.

**By the end you can:**

- cut a range into equal bins, and find the bin that a value falls in;
- turn several bin numbers into one row number;
- say what is gained and lost by using more bins.
"""

# %% setup=true
from bisect import bisect_right
from collections.abc import Sequence

import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import run_episode

# %% [markdown]
r"""
## Edges

Cut the range from 0 to 6 into three equal bins, and you need two cuts:

```text
    bin 0     |   bin 1   |     bin 2
<-------------2-----------4------------->
```

We call the cuts **edges**. We do not keep 0 and 6 as edges, so the outer bins are open: −50 is in
bin 0, and 99 is in bin 2. Whatever the cart does, every value has a bin.

In general, $n$ bins have the $n - 1$ edges

$$e_i = \text{low} + i \cdot \frac{\text{high} - \text{low}}{n}, \qquad i = 1, \dots, n - 1.$$
"""

# %% ask="edges"

# %% [markdown]
r"""
One NumPy tool may help. `np.linspace(a, b, k)` gives `k` evenly spaced points from `a` to `b`,
both included: `np.linspace(0, 1, 3)` is `[0, 0.5, 1]`.

### Exercise: `bins`

Return the `num - 1` inner edges, in rising order, as an array or a list. You can rely on
`low < high` and `num >= 1`. For example, `bins(0, 6, 3)` gives `[2, 4]`, and a single bin has no
edges at all.
"""

# %% exercise="bins" points=2

# %% [markdown] why="bins"
r"""
**Why it works.** `num` bins have `num + 1` boundaries, if we count both ends. `linspace` places them
all, and `[1:-1]` drops the two ends. You could step along with `np.arange` and a width, but rounding
then adds an extra edge next to `high` for some ranges. Counting points cannot go wrong in that way.
"""

# %% [markdown]
r"""
All of this course's settings live in a `Recipe`. The default one follows a textbook by Yutaro
Ogawa. It cuts each of the four variables into 6 bins, over these ranges. They are in the same order
as the observation: cart position, cart velocity, pole angle, and angular velocity.
"""

# %%
recipe = Recipe()
edges = [bins(low, high, num) for (low, high), num in zip(recipe.ranges, recipe.num_bins)]
for (low, high), own_edges in zip(recipe.ranges, edges):
    print(f"{low} to {high}:", np.round(own_edges, 2))

# %% [markdown]
r"""
Are those good places for edges? Let us collect what a new agent would really see, by playing 300
episodes at random. (`run_episode` comes from `qpole.reference`, which holds the course's own copy of
every earlier answer.)
"""

# %% ask="angle-bins"

# %%
env = gym.make("CartPole-v1", max_episode_steps=200)
rng = np.random.default_rng(0)
observations = []


def toss_and_record(observation):
    observations.append(observation)
    return int(rng.integers(2))


for seed in range(300):
    run_episode(env, toss_and_record, seed)
print(len(observations), "observations")
pictures.bins_over_data(observations, edges)

# %% reveal="angle-bins"

# %% [markdown]
r"""
Notice that each variable has an edge at exactly zero, so the agent can tell left from right. That
happens when a range is centred on zero and the number of bins is even.

## Which bin?

A value's bin number is *the number of edges at or below it*. With the edges `[2, 4]`:

| Value | Edges at or below it | Bin |
| --- | --- | --- |
| 1.5 | none | 0 |
| 2.0 | the edge at 2 | 1 |
| 3.9 | the edge at 2 | 1 |
| 99 | the edges at 2 and 4 | 2 |
"""

# %% ask="bin-numbers"

# %% [markdown]
r"""
In code you can count the edges yourself. Or, for one variable with the edges `own_edges`, let
`bisect_right(own_edges, value)` or `np.digitize(value, own_edges)` count them.

### Exercise: `digitize`

`observation` is an array with one value per variable. `edges` is a list in which `edges[i]` is the
rising array of variable `i`'s edges. Return a list with each variable's bin number.

- A value exactly on an edge goes to the upper bin.
- There may be any number of variables. Each may have any number of edges, even none, and they need
  not be evenly spaced.

For example, the observation `[3.9, -7]` with the edges `[[2, 4], [0]]` gives `[1, 0]`.
"""

# %% exercise="digitize" points=2

# %% [markdown] why="digitize"
r"""
**Why it works.** `zip` pairs each value with its own edges, however many variables there are, so
no line has to be copied four times. `bisect_right` finds where the value would go in the sorted
edges, after any edge that equals it, and that position is the number of edges at or below it.
`np.digitize` gives the same answer, but is slower on one value at a time.
"""

# %% [markdown]
r"""
## One number for four bins

A table needs one row number, and we have four bin numbers. You already know a way to pack several
small numbers into one. In 352, the digits 2, 5 and 3 have the weights 1, 10 and 100.

We do the same, with two differences. We list the digit of weight 1 *first*. And each position has
its own **size** $n_i$, the number of values that its digit $d_i$ can take:

$$\text{row} = d_0 + d_1 \, n_0 + d_2 \, n_0 n_1 + d_3 \, n_0 n_1 n_2 + \dots$$

Each weight is the number of combinations that the digits before it can make, so no two
combinations get the same row, and no row is skipped. With the sizes $(2, 3, 4)$:

| | first | second | third |
| --- | --- | --- | --- |
| digit | 1 | 2 | 3 |
| weight | 1 | 2 | 2 × 3 = 6 |
| product | 1 | 4 | 18 |

The row is 1 + 4 + 18 = 23. These are the largest possible digits, and 23 is the last of the
2 × 3 × 4 = 24 rows, because rows are counted from 0.
"""

# %% ask="row-number"

# %% [markdown]
r"""
### Exercise: `state_index`

`digits` is a list of bin numbers, and `sizes` is a tuple of the same length that gives each
variable's number of bins. The length can be anything, and the sizes may differ. Return the row
number, as an integer. For example, `state_index([1, 2, 3], (2, 3, 4))` gives 23.
"""

# %% exercise="state_index" points=2

# %% [markdown] why="state_index"
r"""
**Why it works.** `stride` is the weight of the current digit: 1 at first, and then the product of
all the sizes passed so far. It is used first and grown afterwards, because a digit's own size does
not affect its weight. Writing the weight as `6**i` would work for the default recipe, and would
mix up rows, with no error message, as soon as the sizes differed.
"""

# %% [markdown]
r"""
## What a row hides

Your three functions now take an observation all the way to a row. The row is all that our agent
knows about its situation. So it is the *agent's* state, and from now on `state` in our code, and $s$
in our formulas, mean a row number.

That has a price. The four numbers are a Markov state, but the row is not. The angles 0.001 and 0.16
are in the same bin, although one pole is upright and the other is close to falling. So the same
action in the same row can have different results, and the earlier rows would help to tell which.
We will treat rows as if they were Markov. That is an approximation, and often a good enough one.

The default table has $6^4 = 1{,}296$ rows. The next figure counts the visits to each. Its vertical axis
has a *log scale*: each labelled mark is ten times the one below, so that small and large counts both show.
"""

# %% ask="rows-visited"


# %%
def row_of(observation, edges, sizes):
    digits = [int(digit) for digit in digitize(observation, edges)]
    return int(state_index(digits, sizes))


rows = [row_of(o, edges, recipe.num_bins) for o in observations]
busiest = np.sort(np.unique(rows, return_counts=True)[1])[::-1]
print(f"{len(busiest)} rows were visited.")
print(f"The busiest 20 hold {busiest[:20].sum() / len(rows):.0%} of the visits.")
pictures.row_visits(rows, total=1296)

# %% reveal="rows-visited"

# %% [markdown]
r"""
## How many bins?

Here is what happens to the same observations with other numbers of bins. The *median* is the middle
value: half of the visited rows have that many visits or fewer.
"""

# %% shown_with="rows"
print("bins   rows in the table   rows visited   median visits to those")
for num in (2, 6, 12, 30):
    finer = [bins(low, high, num) for low, high in recipe.ranges]
    found = [row_of(o, finer, (num,) * 4) for o in observations]
    visits = np.unique(found, return_counts=True)[1]
    print(f"{num:4} {num**4:19,} {len(visits):14,} {np.median(visits):24.0f}")

# %% [markdown]
r"""
### Question: how many bins?

The agent must pick one action per row, and it learns about a row only by visiting it. A friend
says: "Finer is always better. Use 30 bins." Using the table above, say what 30 bins would cost.
Then say what could go wrong with only 2, giving two situations that would share a row but need
different pushes. Would you give all four variables the same number of bins?
"""

# %% [markdown] question="rows" points=3
r"""
With 30 bins the same experience is spread over many more rows, most with only a few visits,
and nothing learned in one row helps its neighbours. Learning would need far more episodes. With 2
bins the agent knows only signs: a pole that leans right and is barely drifting back shares a row
with one that is racing back and about to overshoot, though they need opposite pushes. I would
not use the same number everywhere. The cart hardly moves before the pole falls, so it is better to
give the bins to the pole's angle and angular velocity.

**Marking guide**

- 1 point: says that 30 bins leave too few visits per row, so learning is slow.
- 1 point: gives two situations that share a row with 2 bins, but need different pushes.
- 1 point: says whether all four variables should have the same number of bins, with a reason.

The cost in memory alone is not enough for the first point. For the last, accept yes or no if a
reason or an experiment supports it; numbers are not needed. Very few bins can work well on
CartPole.
"""

# %% [markdown]
r"""
## Recap

- `bins` places the edges, `digitize` finds each variable's bin, and `state_index` packs the bins
  into a row number.
- The row is the agent's state. Two observations in one row look the same to it, so a row is only
  roughly Markov.
- More bins see more detail, but each row then gets less experience.

**Reading.** Sutton and Barto, *Reinforcement Learning: An Introduction* (2nd edition): section 3.1
for Markov states. For later, 9.3 describes state aggregation, and 17.3 observations and states.

We have rows. In [lesson 03](03_q_update.ipynb) we decide what to write in them.
"""
