# %% [markdown]
r"""
# Lesson 06: The training loop

In lesson 05, a borrowed loop told your agent what we want, and gave it practice. Now you write that
loop and its reward yourself. At the end, a program that you wrote keeps the pole up.

**By the end you can:**

- design a reward that says what you want, and tell replacing a reward from shaping it;
- write the loop that trains an agent, and decide when it stops;
- read a learning curve.
"""

# %% setup=true
import gymnasium as gym
import numpy as np

from qpole import Recipe, by_hand, check, explain, hint, pictures, predict, reveal
from qpole.reference import Agent, Result, apply_options

# %% [markdown]
r"""
## Saying what we want

The reward is our only way to tell the agent what matters. Gymnasium pays 1 for every step. That does
say what we want, but it suits our table badly. Balancing for ever would be worth
$1 / (1 - 0.99) = 100$, and our table starts below 1. So nearly every early update would raise the
action just tried, good or bad, and the agent would keep repeating it. Our recipe ignores that reward,
and **replaces** it with its own:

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
cannot see. They come from Yutaro Ogawa's book, which our recipe follows, and lesson 07 tests both.

**A note on words.** Our function is called `shape_reward`, and many programs use "shape" in this loose
way. But in the field, **reward shaping** means *keeping* the task's reward and *adding* hints to it,
such as a small bonus for moving the pole towards upright. We replace the reward, which makes a new
task. Either can teach something that you did not intend. So we always judge an agent by what we
really want, the length of its episodes, and not by our own reward.
"""

# %% ask="return-of-a-fall"

# %% [markdown]
r"""
### Exercise: `shape_reward`

`steps` counts the steps taken in this episode, including the one being rewarded. `done` says
whether that step ended the episode. `success_steps` takes the place of 195. Return the reward.
"""

# %% exercise="shape_reward" points=1

# %% [markdown] why="shape_reward"
r"""
**Why it works.** Asking about `done` first leaves only two cases. They are told apart by the length,
not by how the episode ended: running out of time also sets `done`, and punishing every ending would
punish exactly what we want. "At least" means `>=`.
"""

# %% [markdown]
r"""
## Knowing when to stop

One success can be luck, so we train until there have been 10 *in a row*: one after another, with no
failure between them. The number of successes in a row is the **streak**.

| Episode length | 200 | 197 | 60 | 195 |
| --- | --- | --- | --- | --- |
| Streak afterwards | 1 | 2 | 0 | 1 |
"""

# %% ask="streak-after"

# %% [markdown]
r"""
### Exercise: `update_streak`

`streak` is the streak before an episode, and `steps` is that episode's length. An episode of at
least `success_steps` steps is a success. Return the streak after it.
"""

# %% exercise="update_streak" points=1

# %% [markdown] why="update_streak"
r"""
**Why it works.** The `else 0` is what makes it "in a row". Without it the function would count successes in
total, and training would stop on an agent that still fails most of the time.
"""

# %% [markdown]
r"""
## The loop

Training is lesson 01's `run_episode` with learning added. The agent learns from a whole
**transition**, $(o, a, r, o')$: what it saw, what it did, what it earned, and what it saw next.
Here is an episode that falls on its third step.
"""

# %%
pictures.transitions()

# %% [markdown]
r"""
| Step | The agent sees | The environment returns | The agent learns from | `terminated` |
| --- | --- | --- | --- | --- |
| 1 | $o_0$ | $o_1$ | $(o_0, a_0, 0, o_1)$ | false |
| 2 | $o_1$ | $o_2$ | $(o_1, a_1, 0, o_2)$ | false |
| 3 | $o_2$ | $o_3$, terminated | $(o_2, a_2, -1, o_3)$ | true |

Notice three things. Each update needs the old observation *and* the new one. The last step is
learned from like any other, and it holds the only reward that is not zero. And the agent is told
`terminated`, not `done`. At the time limit the pole still has a future, so the target still
**bootstraps** there: it adds the estimated value of the next state.
"""

# %% ask="late-fall-target"

# %% [markdown]
r"""
### Exercise: `Environment`

Despite its name, this class is the trainer. It owns Gymnasium's environment, `self.env`, and the
agent, `self.agent`. Its `__init__` is written for you.

**`train_episode(episode)`** plays one episode, and returns the number of steps taken.

1. Reset `self.env`. Pass `seed=self.seed` in episode 0 only. Later resets get no seed, or
   `seed=None`, so that each episode has a new start.
2. Get an action from `self.agent.get_action(observation, episode)`, and take it.
3. Ignore Gymnasium's reward. Work out ours with `shape_reward` and `self.recipe.success_steps`.
4. Call `self.agent.update_q_function(observation, action, reward, next_observation, terminated)`.
5. Repeat from step 2 with the new observation, until the episode is done.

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
"""

# %% ask="curve-shape"

# %% shown_with="relapses"
recipe = Recipe()
environment = Environment(recipe, seed=0)
with pictures.live_curve(environment, recipe):
    result = environment.run()

first = next((i for i, steps in enumerate(result.lengths) if steps >= recipe.success_steps), None)
print(f"Solved: {result.solved}, after {len(result.lengths)} episodes.")
print(f"The first success was in episode {first}.")

# %% reveal="curve-shape"

# %% [markdown]
r"""
Now the film. For this we want to see what the agent *knows*, so it plays greedily and learns
nothing. The film is also saved beside this notebook.
"""


# %%
from qpole.experiments.playing import greedy_policy

pictures.film(greedy_policy(environment.agent.brain), seed=0, save_as="my_cartpole.mp4")

# %% [markdown]
r"""
Nobody told the agent which way to push. It learned that from one reward at the end of each episode.
Most agents keep the pole up for all 200 steps of such a film. If yours did not, change `seed` in
`pictures.film`, to give the same agent another start. One film is not a test, and lesson 07 gives a
fair one.

### Question: failing after a success

An agent that has just lasted 200 steps can fail in the next episode. A random push causes some of
these failures, but they happen without exploration too. Give two other reasons. For each, say how it
could lead to a bad action in one row of the table.
"""

# %% [markdown] question="relapses" points=2
r"""
Each episode starts somewhere new. It can reach rows that have hardly been visited, where the
best-looking action is still a random guess. Also, one row holds situations with different futures,
and with η = 0.5 one unlucky step moves a value halfway to its target. That can change the best
action in a row that was working.

**Marking guide**

- 1 point: gives a sound reason other than exploration, and ties it to a bad action in a row.
- 1 point: gives a second, different reason, and ties it to a bad action in a row.

Sound reasons include: new starts that reach untrained rows; different situations that share a row;
a large η, which lets one update change a choice; a used action's value sinking below an untried
one's; and the +1 going to whichever row is last.
"""

# %% [markdown]
r"""
## An oddity at the time limit

An episode pays one reward, so no return can be above 1. No true value can be either. Yet some of our
estimates are. Here are the highest values of five agents, each after 200 episodes. (`supervised` only
stops a loop that would never end.)
"""

# %%
from qpole.experiments.supervision import supervised

for seed in range(5):
    learner = Environment(Recipe(max_episodes=200, streak_goal=200), seed)
    with supervised(learner, episodes=200):
        learner.run()
    print(f"seed {seed}: highest value {np.max(learner.agent.brain.q_table):.2f}")

# %% [markdown]
r"""
This is a flaw in the recipe, and not in your code. On the step that reaches the time limit, the recipe
pays the final +1 *and* bootstraps. Bootstrapping at a time limit is right when the task would have
gone on. But our reward treats that step as the end of the task. We keep the flaw because it is
part of the book's recipe, and the agents still learn well. But do not read their values as exact
returns.

### Question: two flags

Step 200 ends with the pole still up. The next state's row is $[0.4, 0.8]$, and $\gamma = 0.99$.

1. Work out the target that your loop gives. Work it out again for a loop that passes `done` to
   `update_q_function` in place of `terminated`.
2. Which of the two could not be a true return, and what does it count that never happens? Describe one
   change to the recipe that would keep every target at 1 or below.
"""

# %% [markdown] question="flags" points=2
r"""
1. With `terminated`, which is false, the target is 1 + 0.99 × 0.8 = 1.792. With `done` it is 1.
2. No episode can return 1.792. It counts the final reward, and then also the value of a future with
   another final reward in it. There are two consistent designs. Treat the limit as an interruption:
   bootstrap, and pay no +1. Or treat it as a real ending: pay the +1, and do not bootstrap. (The state
   should then include the time, or it is not Markov.)

**Marking guide**

- 0.5 points: gets a target of 1.792 with `terminated`.
- 0.5 points: gets a target of 1 with `done`.
- 0.5 points: says that 1.792 cannot be a return: it counts a future after the final reward.
- 0.5 points: describes a change that keeps every target at 1 or below.

Accept either design of the model answer, or any other change that works.
"""

# %% [markdown]
r"""
## The whole program

Here is everything that you have written since lesson 02, on one page. It comes from the notebooks
saved in this folder, or else from the cells that you have run here. If this notebook is a file in the
folder, **save it first** (Ctrl+S, or Cmd+S on a Mac).
"""

# %%
from qpole.assembly import own_environment, show_program

show_program()

# %% [markdown]
r"""
So far, each lesson has borrowed the earlier pieces from the reference. This last run, which is not
graded, uses only yours. If any is missing or does not pass its check, the reference's is used in its
place, and you are told.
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

- The reward says what we want, and the agent works out how. We replaced Gymnasium's reward. Shaping
  would add to it.
- Each step is: choose, step, reward, learn, move on. `done` ends the episode, and `terminated` ends
  the bootstrapping.
- Learning is noisy, so we stop on a streak and not on one success.

**Reading.** Sutton and Barto, sections 3.2 (goals and rewards), 3.3 (episodes), 6.5 (the Q-learning
loop) and 17.4 (designing rewards, and shaping). They write α for our η.

You have now written a complete Q-learning program. Your last two learning curves came from different
seeds. Which was typical? [Lesson 07](07_evaluation.ipynb) finds out.
"""
