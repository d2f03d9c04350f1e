"""Lesson 01: known mistakes."""

import numpy as np

from qpole.exercises.cartpole import LEAN_POLICY, RUN_EPISODE

OLD_STEP = (
    "This expects four values from `env.step`, as the old Gym library gave. Gymnasium gives five: "
    "observation, reward, terminated, truncated and info."
)
OLD_RESET = (
    "`env.reset` returns a pair, the observation and an info dictionary. This takes the whole "
    "pair for the observation, as was right in the old Gym library."
)
TRUNCATION_IGNORED = (
    "This continues after the time limit. An episode also ends when `truncated` is true, even "
    "though the pole is still up."
)
TERMINATION_IGNORED = (
    "This continues after the pole has fallen, and stops only at the time limit. Is `terminated` "
    "missing, or do both flags go into one variable?"
)
NEVER_ENDS = "This keeps stepping after the episode has ended. Either flag should stop the loop."
STALE_OBSERVATION = (
    "The observation is never updated: every action is chosen for the start of the episode. Each "
    "step returns a new observation, and the next choice should see it."
)


@LEAN_POLICY.mistake
def reads_cart(observation):
    """This reacts to the cart, not the pole. The observation holds, in order: cart position,
    cart velocity, pole angle, pole angular velocity. Positions count from 0."""
    return 1 if observation[0] > 0 else 0


@reads_cart.also
def _(observation):
    return 1 if observation[1] > 0 else 0


@LEAN_POLICY.mistake
def reads_angular_velocity(observation):
    """This reacts to how fast the pole turns, not to which way it leans. The angle is the third
    number, and positions count from 0."""
    return 1 if observation[3] > 0 else 0


@LEAN_POLICY.mistake
def reversed(observation):
    """This pushes away from the lean, which makes the pole fall. A positive angle leans right, and
    action 1 pushes right."""
    return 1 if observation[2] < 0 else 0


@reversed.also
def _(observation):
    return 1 if observation[2] <= 0 else 0


@LEAN_POLICY.mistake
def zero_pushes_right(observation):
    """An angle of exactly zero is not above zero, so it should get action 0."""
    return 1 if observation[2] >= 0 else 0


@LEAN_POLICY.mistake
def signed_action(observation):
    """This returns a direction, -1 for left. CartPole numbers its actions 0 and 1."""
    return 1 if observation[2] > 0 else -1


@signed_action.also
def _(observation):
    return np.sign(observation[2])


@RUN_EPISODE.mistake(says=OLD_STEP)
def old_step(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake(says=OLD_RESET)
def old_reset(env, policy, seed):
    observation = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake(says=TRUNCATION_IGNORED)
def truncation_ignored(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated
    return steps


@RUN_EPISODE.mistake(says=TERMINATION_IGNORED)
def termination_ignored(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = truncated
    return steps


@RUN_EPISODE.mistake(says=NEVER_ENDS)
def never_ends(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while True:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake(says=STALE_OBSERVATION)
def stale_observation(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        _, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake
def needs_both_flags(env, policy, seed):
    """This stops only when both flags are true at once. Either one ends the episode."""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated and truncated
    return steps


@RUN_EPISODE.mistake
def seed_unused(env, policy, seed):
    """The reset does not get the seed, so the same seed would start from a different place each
    time."""
    observation, _ = env.reset()
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake
def one_short(env, policy, seed):
    """The count is one too low. Every step counts, the first and the last included."""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps - 1


@RUN_EPISODE.mistake
def one_over(env, policy, seed):
    """The count is one too high. No step has been taken when the reset returns."""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
    return steps + 1


@RUN_EPISODE.mistake
def sums_rewards(env, policy, seed):
    """This adds up the rewards. That equals the number of steps only in a task that pays
    1 for each step."""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, reward, terminated, truncated, _ = env.step(action)
        steps += reward
        done = terminated or truncated
    return steps


@RUN_EPISODE.mistake
def stops_at_once(env, policy, seed):
    """This leaves after one step, whatever the flags say. Is the `return` inside the loop?"""
    observation, _ = env.reset(seed=seed)
    steps, done = 0, False
    while not done:
        action = policy(observation)
        observation, _, terminated, truncated, _ = env.step(action)
        steps += 1
        done = terminated or truncated
        return steps
