"""Lesson 06: known mistakes."""

from qpole.exercises.environment import ENVIRONMENT, SHAPE_REWARD, UPDATE_STREAK
from qpole.exercises.mistakes import cartpole
from qpole.reference import Environment, Result, shape_reward, update_streak

_THRESHOLD = (
    "The threshold is wrong by one. `steps` already includes this step, and an episode of exactly "
    "`success_steps` steps is a success."
)
_FIXED_THRESHOLD = "The threshold is a fixed number here. Use `success_steps`."


@SHAPE_REWARD.mistake(says=_THRESHOLD)
def threshold_off_by_one(steps, done, success_steps):
    if not done:
        return 0.0
    return 1.0 if steps > success_steps else -1.0


@threshold_off_by_one.also
def _(steps, done, success_steps):
    if not done:
        return 0.0
    return 1.0 if steps >= success_steps - 1 else -1.0


@SHAPE_REWARD.mistake(says=_FIXED_THRESHOLD)
def threshold_fixed(steps, done, success_steps):
    if not done:
        return 0.0
    return 1.0 if steps >= 195 else -1.0


@SHAPE_REWARD.mistake
def survival_punished(steps, done, success_steps):
    """Every ending is punished, even after a long episode. Reaching the time limit also sets
    `done`, and that is the best that can happen."""
    return 0.0 if not done else -1.0


@SHAPE_REWARD.mistake
def paid_only_for_late_falls(steps, done, success_steps):
    """An episode that reaches step 200 is punished, so only a late fall is paid. Any episode that
    lasts long enough is a success."""
    if not done:
        return 0.0
    return 1.0 if success_steps <= steps < 200 else -1.0


@SHAPE_REWARD.mistake
def fall_unpunished(steps, done, success_steps):
    """An episode that ends early gets no penalty, so nothing teaches the agent not to fall."""
    if not done:
        return 0.0
    return 1.0 if steps >= success_steps else 0.0


@fall_unpunished.also
def _(steps, done, success_steps):
    if not done:
        return 0.0
    return 1.0 if steps >= success_steps else 1.0


@SHAPE_REWARD.mistake
def success_unpaid(steps, done, success_steps):
    """An episode that lasts long enough gets nothing. It should earn +1."""
    if not done:
        return 0.0
    return 0.0 if steps >= success_steps else -1.0


@SHAPE_REWARD.mistake
def signs_swapped(steps, done, success_steps):
    """Short episodes are rewarded and long ones punished."""
    if not done:
        return 0.0
    return 1.0 if steps < success_steps else -1.0


@SHAPE_REWARD.mistake
def paid_before_the_end(steps, done, success_steps):
    """Success is paid while the episode is still going. Only its last step earns anything."""
    if not done and steps < success_steps:
        return 0.0
    return 1.0 if steps >= success_steps else -1.0


@paid_before_the_end.also
def _(steps, done, success_steps):
    return 1.0 if steps >= success_steps else -1.0


@SHAPE_REWARD.mistake
def pays_every_step(steps, done, success_steps):
    """Ordinary steps earn 1, as in Gymnasium's own reward. In this recipe they earn 0."""
    if not done:
        return 1.0
    return 1.0 if steps >= success_steps else -1.0


@SHAPE_REWARD.mistake
def exact_length_only(steps, done, success_steps):
    """Only an episode of exactly `success_steps` steps succeeds. Longer ones should too."""
    if not done:
        return 0.0
    return 1.0 if steps == success_steps else -1.0


@UPDATE_STREAK.mistake
def never_reset(streak, steps, success_steps):
    """A short episode does not end the streak here. "In a row" means starting again from zero."""
    return streak + 1 if steps >= success_steps else streak


@never_reset.also
def _(streak, steps, success_steps):
    return streak + 1 if steps >= success_steps else streak - 1


@never_reset.also
def _(streak, steps, success_steps):
    return streak + 1 if steps >= success_steps else max(streak - 1, 0)


@UPDATE_STREAK.mistake(says=_THRESHOLD)
def threshold_off_by_one(streak, steps, success_steps):
    return streak + 1 if steps > success_steps else 0


@threshold_off_by_one.also
def _(streak, steps, success_steps):
    return streak + 1 if steps >= success_steps - 1 else 0


@UPDATE_STREAK.mistake(says=_FIXED_THRESHOLD)
def threshold_fixed(streak, steps, success_steps):
    return streak + 1 if steps >= 195 else 0


@UPDATE_STREAK.mistake
def never_grows(streak, steps, success_steps):
    """A success does not add to the streak that was passed in."""
    return 1 if steps >= success_steps else 0


@never_grows.also
def _(streak, steps, success_steps):
    return streak if steps >= success_steps else 0


@UPDATE_STREAK.mistake
def resets_to_one(streak, steps, success_steps):
    """After a short episode the streak is 1. That episode was no success, so it is 0."""
    return streak + 1 if steps >= success_steps else 1


@ENVIRONMENT.mistake(says=cartpole.OLD_STEP)
class OldStep(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake(says=cartpole.OLD_RESET)
class OldReset(Environment):
    def train_episode(self, episode):
        observation = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake(says=cartpole.TRUNCATION_IGNORED)
class TruncationIgnored(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake(says=cartpole.TERMINATION_IGNORED)
class TerminationIgnored(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@TerminationIgnored.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated = truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake(says=cartpole.NEVER_ENDS)
class NeverEnds(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while True:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@NeverEnds.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        for _ in range(self.recipe.max_steps):
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake(says=cartpole.STALE_OBSERVATION)
class StaleObservation(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
        return steps


@ENVIRONMENT.mistake
class AdvancedTooEarly(Environment):
    """The old observation is overwritten before the agent learns, so the update sees the new one
    twice. Keep both until the update is done."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(
                next_observation, action, reward, next_observation, terminated
            )
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class DoneForTerminated(Environment):
    """The agent is told that the episode terminated when it only reached the time limit. The pole
    was still up, so the next state keeps its value: pass `terminated` alone."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, done)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class FallNotReported(Environment):
    """The agent is never told that the pole fell, so it expects a future after a fall."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, False)
            observation = next_observation
        return steps


@FallNotReported.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, truncated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class LastStepUnlearned(Environment):
    """The loop ends before the agent learns from the last step. That step carries the only reward
    that is not zero."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            if not done:
                self.agent.update_q_function(
                    observation, action, reward, next_observation, terminated
                )
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class LearnsOnlyAtTheEnd(Environment):
    """The agent learns only from the last step. Is the update outside the loop? The steps that earn
    0 carry the last reward back through the table."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            if done:
                self.agent.update_q_function(
                    observation, action, reward, next_observation, terminated
                )
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class NeverLearns(Environment):
    """The agent is never asked to learn."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class LearnsTwice(Environment):
    """The agent learns twice from the same step, which distorts the learning rate."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@LearnsTwice.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            if done:
                self.agent.update_q_function(
                    observation, action, reward, next_observation, terminated
                )
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class GymnasiumReward(Environment):
    """The agent learns from Gymnasium's own reward. This recipe ignores it, and uses
    `shape_reward`."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, paid, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, paid, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class TimeLimitUnpaid(Environment):
    """An episode that reaches the time limit earns nothing. `shape_reward` needs to know that the
    episode is over, for either reason."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, terminated, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class StepsCountedLate(Environment):
    """The step count is one too low. It should include the step just taken, both for the reward and
    for the episode's length."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps - 1, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@StepsCountedLate.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps - 1


@StepsCountedLate.also
class _(Environment):
    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = -1, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class SameSeedEveryEpisode(Environment):
    """Every reset gets the seed, so every episode starts from the same place. Seed only the
    first."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class NewSeedEveryEpisode(Environment):
    """Later resets get seeds of their own. Seed only the first: the others continue from it."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed + episode)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class NeverSeeded(Environment):
    """The first reset in `run` does not get the seed, so the run cannot be repeated."""

    def train_episode(self, episode):
        observation, _ = self.env.reset()
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class StepForEpisode(Environment):
    """`get_action` is given the step count where the episode number belongs, so exploration starts
    again in every episode."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, steps)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@ENVIRONMENT.mistake
class EpisodesFromOne(Environment):
    """The first episode is numbered 1. The schedule and the seeding both count from 0."""

    def train_episode(self, episode):
        observation, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        steps, done = 0, False
        while not done:
            action = self.agent.get_action(observation, episode + 1)
            next_observation, _, terminated, truncated, _ = self.env.step(action)
            steps += 1
            done = terminated or truncated
            reward = shape_reward(steps, done, self.recipe.success_steps)
            self.agent.update_q_function(observation, action, reward, next_observation, terminated)
            observation = next_observation
        return steps


@EpisodesFromOne.also
class _(Environment):
    def run(self):
        lengths, streak = [], 0
        for episode in range(1, self.recipe.max_episodes + 1):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                return Result(lengths, solved=True)
        return Result(lengths, solved=False)


@ENVIRONMENT.mistake
class StreakNeverTested(Environment):
    """Training goes on after `streak_goal` successes in a row. Follow the streak from one episode
    to the next, and on to the test that ends training."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
        return Result(lengths, solved=False)


@StreakNeverTested.also
class _(Environment):
    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
        return Result(lengths, solved=streak >= self.recipe.streak_goal)


@ENVIRONMENT.mistake
class StreakOneOver(Environment):
    """Training needs one success more than `streak_goal` to stop. Reaching it is enough."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak > self.recipe.streak_goal:
                return Result(lengths, solved=True)
        return Result(lengths, solved=False)


@ENVIRONMENT.mistake
class LastLengthLost(Environment):
    """The episode that completes the streak is missing from `lengths`. Record it before you
    stop."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                return Result(lengths[:-1], solved=True)
        return Result(lengths, solved=False)


@ENVIRONMENT.mistake
class PlainPair(Environment):
    """`run` returns a plain pair. Put the two values in a `Result`, which names them."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                return (lengths, True)
        return (lengths, False)


@ENVIRONMENT.mistake
class StreakNeedsMaxSteps(Environment):
    """Only an episode of `max_steps` steps adds to the streak. A success needs just
    `success_steps`."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.max_steps)
            if streak >= self.recipe.streak_goal:
                return Result(lengths, solved=True)
        return Result(lengths, solved=False)


@ENVIRONMENT.mistake
class AlwaysSolved(Environment):
    """`solved` is true although the last episode ended before the streak reached its goal."""

    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            steps = self.train_episode(episode)
            lengths.append(steps)
            streak = update_streak(streak, steps, self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                return Result(lengths, solved=True)
        return Result(lengths, solved=True)
