# %% [markdown]
r"""
# Lesson 06: The training loop

Your agent can act and it can learn, but nothing has yet told it what we want, or given it any
practice. This lesson supplies both. At the end, a pole stands up under a program that you wrote.

**By the end you can:**

- design a reward that says what you want;
- write the loop that trains an agent, and decide when it stops;
- read a learning curve.
"""

# %% setup=true
import gymnasium as gym
import numpy as np

from qpole import Recipe, check, explain, hint, pictures
from qpole.reference import Agent, Result, apply_options

# %% [markdown]
r"""
## Saying what we want

The reward is our only way to tell the agent what matters. Gymnasium pays 1 for every step. Balancing
for ever would then be worth $1 / (1 - 0.99) = 100$. Our table starts below 1, so nearly every update
would raise the action just tried, good or bad, and the agent would stick with it. Our recipe ignores
that reward, and *shapes* its own:

$$r = \begin{cases} 0 & \text{while the episode goes on} \\ +1 & \text{on its last step, if it lasted at least 195 steps} \\ -1 & \text{on its last step, otherwise.} \end{cases}$$

An episode that lasts that long is a **success**, however it ends. An episode is **done** when it is
terminated or truncated.

| Steps taken | Done? | Reward |
| --- | --- | --- |
| 30 | no | 0 |
| 30 | yes, it fell | −1 |
| 195 | no | 0 |
| 195 | yes, it fell | +1 |
| 200 | yes, time is up | +1 |

Two things here are odd: a late fall earns +1, and the reward depends on a clock that the agent
cannot see. They come from the textbook that our recipe follows, and lesson 07 tests both.

### Exercise: `shape_reward`

`steps` counts the steps taken in this episode, including the one being rewarded. `done` says
whether that step ended the episode. `success_steps` takes the place of 195. Return the reward.
"""

# %% exercise="shape_reward" points=1

# %% [markdown] why="shape_reward"
r"""
**Why it works.** Asking about `done` first leaves only two cases. They are told apart by the length,
not by how the episode ended: running out of time also sets `done`, and punishing every ending would
punish the very thing that we want. "At least" means `>=`.
"""

# %% [markdown]
r"""
## Knowing when to stop

One success can be luck, so we train until there have been 10 in a row. The number of successes in
a row is the **streak**.

| Episode length | 200 | 197 | 60 | 195 |
| --- | --- | --- | --- | --- |
| Streak afterwards | 1 | 2 | 0 | 1 |

### Exercise: `update_streak`

`streak` is the streak before an episode, and `steps` is that episode's length. An episode of at
least `success_steps` steps is a success. Return the streak after it.
"""

# %% exercise="update_streak" points=1

# %% [markdown] why="update_streak"
r"""
**Why it works.** "In a row" lives in the `else 0`. Without it the function would count successes in
total, and training would stop on an agent that still fails most of the time.
"""

# %% [markdown]
r"""
## The loop

Training is lesson 01's `run_episode` with learning added. The agent learns from a whole
**transition**, $(o, a, r, o')$: what it saw, what it did, what it earned, and what it saw next.
Here is an episode that falls on its third step.

| Step | The agent sees | The environment returns | The agent learns from | `terminated` |
| --- | --- | --- | --- | --- |
| 1 | $o_0$ | $o_1$ | $(o_0, a_0, 0, o_1)$ | false |
| 2 | $o_1$ | $o_2$ | $(o_1, a_1, 0, o_2)$ | false |
| 3 | $o_2$ | $o_3$, terminated | $(o_2, a_2, -1, o_3)$ | true |

Three things to notice. Each update needs the old observation *and* the new one. The last step is
learned from like any other, and it holds the only reward that is not zero. And the agent is told
`terminated`, not `done`, because at the time limit the pole still has a future.

### Exercise: `Environment`

Despite its name, this class is the trainer. It owns Gymnasium's environment,
 `self.env`, and the agent, `self.agent`. Its `__init__` is
written for you.

**`train_episode(episode)`** plays one episode, and returns the number of steps taken.

1. Reset `self.env`. Pass `seed=self.seed` in episode 0 only. Later resets get no seed, or
   `seed=None`, and so carry on to new starts.
2. Get an action from `self.agent.get_action(observation, episode)`, and take it.
3. Ignore Gymnasium's reward. Work out ours with `shape_reward` and `self.recipe.success_steps`.
4. Call `self.agent.update_q_function(observation, action, reward, next_observation, terminated)`.
5. Carry on from step 2 with the new observation, until the episode is done.

**`run()`** calls `self.train_episode` for episodes 0, 1, 2, and so on, and keeps the streak with
`update_streak`. It stops as soon as the streak reaches `self.recipe.streak_goal` (10 by default),
or else after `self.recipe.max_episodes` episodes (1,000). It returns `Result(lengths, solved)`.
`Result`, imported above, is a record with those two fields: a list with the length of every episode
played, and whether the streak reached its goal.
"""

# %% exercise="Environment" points=6

# %% [markdown] why="Environment"
r"""
**Why it works.** `observation` moves on only after the update, which needs both the old one and the
new. `done` is tested only at the top of the loop, so the last step is learned from before the loop
ends. The two flags have separate jobs: `done` ends the episode and triggers the reward, while
`terminated` alone tells the target that there is no future. Seeding only the first reset makes the
whole run repeatable, and still starts each episode somewhere new. In `run`, the length is recorded
before the streak is tested, so the winning episode is in the list.
"""

# %% [markdown]
r"""
## Train it

A **learning curve** plots how well the agent does against how long it has trained. This one is
drawn as your loop runs.

**Predict.** Will the episodes get longer steadily, or in some other way?
"""

# %%
recipe = Recipe()
environment = Environment(recipe, seed=0)
with pictures.live_curve(environment, recipe):
    result = environment.run()

first = next((i for i, steps in enumerate(result.lengths) if steps >= recipe.success_steps), None)
print(f"Solved: {result.solved}, after {len(result.lengths)} episodes.")
print(f"The first success was in episode {first}.")

# %% [markdown]
r"""
It is far from steady. The first success comes long before the tenth in a row, with many relapses
between them.

Now the film. For this we want to see what the agent *knows*, so it plays greedily and learns
nothing. The film is also saved beside this notebook.
"""


# %%
from qpole.experiments.playing import greedy_policy

pictures.film(greedy_policy(environment.agent.brain), seed=0, save_as="my_cartpole.mp4")

# %% [markdown]
r"""
The pole is up for all 200 steps, and nobody told the agent which way to push.

### Question: relapses

A random push causes some relapses, but they happen without exploration too. Give two other
reasons why an agent that has just lasted 200 steps can fail in the next episode. For each, say
how it could lead to a bad action in one row of the table.
"""

# %% [markdown] question="relapses" points=2
r"""
Each episode starts somewhere new and can drift into rows that have hardly been visited, where the
best-looking action is still a random guess. Also, a row lumps together situations with different
futures, and with η = 0.5 one unlucky step moves its value halfway to the target. That can flip the
best action in a row that was working.

*Marking guide: 1 point each for any two of: new starts that reach untrained rows; different
situations that share a row; a large learning rate that lets one update flip a choice.*
"""

# %% [markdown]
r"""
### Question: two flags

Suppose that you passed `done` to `update_q_function` in place of `terminated`. Step 200 ends with
the pole still up, and the next state's row is $[0.4, 0.8]$. With $\gamma = 0.99$, work out the target
both ways. Would the two differ for a fall on step 197? Why?
"""

# %% [markdown] question="flags" points=2
r"""
With `terminated`, which is false, the target is 1 + 0.99 × 0.8 = 1.792. With `done` it is 1, as if
nothing could follow that state. For a fall on step 197 both flags are true, so the target is the
reward alone, +1, either way. The flags differ only when the time runs out with the pole up.

*Marking guide: 1 point for 1.792 and 1. 1 point for "no", because a fall sets both flags.*
"""

# %% [markdown]
r"""
## The whole program

Here is everything that you have written since lesson 02, on one page. It is read from the notebooks
in this folder, so **save this one first** (Ctrl+S, or Cmd+S on a Mac).
"""

# %%
from qpole.assembly import own_environment, show_program

show_program()

# %% [markdown]
r"""
So far, each lesson has borrowed the earlier pieces from the reference. This last run, which is not
graded, uses yours throughout. If any is missing or does not pass its check, the reference stands
in for it and you are told.
"""

# %%
mine = own_environment()(recipe, seed=1)
with pictures.live_curve(mine, recipe):
    result = mine.run()
print(f"Solved: {result.solved}, after {len(result.lengths)} episodes.")
pictures.film(greedy_policy(mine.agent.brain), seed=1)

# %% [markdown]
r"""
## Recap

- The reward says what we want, and the agent works out how.
- Each step is: choose, step, reward, learn, move on. `done` ends the episode, and `terminated` ends
  the future.
- Learning is noisy, so we stop on a streak and not on one success.

That was a different seed, and it took a different number of episodes. Which run was typical?
[Lesson 07](07_evaluation.ipynb) finds out.
"""
