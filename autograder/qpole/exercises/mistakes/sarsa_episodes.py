"""Lesson 08: known mistakes in the SARSA loop. Those in its target are with `sarsa_target`."""

from qpole.exercises.variants import SARSA_EPISODE
from qpole.reference import sarsa_target


@SARSA_EPISODE.mistake
def chooses_again(env, q_table, policy, eta, gamma):
    """The policy is asked twice about one state, so the action in the target need not be the one
    that is taken. Keep the next action, and take it on the next step."""
    state, _ = env.reset()
    total, done = 0.0, False
    while not done:
        action = policy(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state = next_state
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def action_not_moved_on(env, q_table, policy, eta, gamma):
    """The next action is chosen but never taken: every step repeats the first action. The action
    has to move on together with the state."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state = next_state
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def state_not_moved_on(env, q_table, policy, eta, gamma):
    """Every update goes to the row of the first state. After a step, the next state has to become
    the current one."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        action = next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def nothing_moved_on(env, q_table, policy, eta, gamma):
    """The state and the action stay as they were at the start. After each update, the next state
    and the next action become the current ones."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def moved_on_too_early(env, q_table, policy, eta, gamma):
    """The update goes to the cell of the next state and action. It belongs to the step that was
    just taken, so move on only after the update."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        state, action = next_state, next_action
        q_table[state, action] += eta * (target - q_table[state, action])
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def chooses_for_old_state(env, q_table, policy, eta, gamma):
    """The next action is chosen for the state that the agent has just left. It will be taken in the
    next state, so ask the policy about that one."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def policy_given_row(env, q_table, policy, eta, gamma):
    """The policy is given a row of the table. It takes the number of a state, and looks up the row
    itself."""
    state, _ = env.reset()
    action = policy(q_table[state])
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(q_table[next_state])
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@policy_given_row.also
def _(env, q_table, policy, eta, gamma):
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(q_table[next_state])
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def reset_not_unpacked(env, q_table, policy, eta, gamma):
    """`env.reset()` returns a pair, the state and a dictionary. The whole pair is used as the state
    here."""
    state = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def looks_ahead_in_old_row(env, q_table, policy, eta, gamma):
    """The target reads the row of the state that the agent has just left. The future is in the row
    of the next state."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def old_action_in_target(env, q_table, policy, eta, gamma):
    """The target uses the action that was just taken. It needs the action that will be taken
    next."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def done_for_terminated(env, q_table, policy, eta, gamma):
    """The target drops the next value when the episode is only truncated. Time has run out, but
    that state still has a future. Only `terminated` ends it."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, done)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
    return total


@SARSA_EPISODE.mistake
def truncation_ignored(env, q_table, policy, eta, gamma):
    """The loop goes on after a truncated step. An episode is over when it is terminated or
    truncated."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated
    return total


@SARSA_EPISODE.mistake
def termination_ignored(env, q_table, policy, eta, gamma):
    """The loop goes on after a terminated step. An episode is over when it is terminated or
    truncated."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = truncated
    return total


@SARSA_EPISODE.mistake
def never_done(env, q_table, policy, eta, gamma):
    """The loop goes on after the episode has ended, whether it was terminated or truncated. Either
    one alone must stop it."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
    return total


@SARSA_EPISODE.mistake
def last_step_not_learned(env, q_table, policy, eta, gamma):
    """The loop ends before it has learned from the last step. That step needs its update like any
    other."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        total += reward
        if terminated or truncated:
            break
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
    return total


@last_step_not_learned.also
def _(env, q_table, policy, eta, gamma):
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            break
        total += reward
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
    return total


@SARSA_EPISODE.mistake
def stops_after_one_step(env, q_table, policy, eta, gamma):
    """This stops after one step, though the episode is not over. Is the `return` inside the
    loop?"""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
        return total


@SARSA_EPISODE.mistake
def old_value_not_subtracted(env, q_table, policy, eta, gamma):
    """The update adds a part of the whole target. It should add a part of the TD error, which is
    the target minus the old value."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * target
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def old_value_lost(env, q_table, policy, eta, gamma):
    """The cell is set to the change, so its old value is lost. Add the change to the old value."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] = eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def no_learning_rate(env, q_table, policy, eta, gamma):
    """The cell jumps all the way to the target. It should move only the fraction `eta` of the
    way."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] = target
        state, action = next_state, next_action
        total += reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def last_reward_returned(env, q_table, policy, eta, gamma):
    """This returns the reward of the last step alone. Add up the rewards of all the steps."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total = reward
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def steps_counted(env, q_table, policy, eta, gamma):
    """This returns the number of steps. The exercise asks for the sum of the rewards."""
    state, _ = env.reset()
    action = policy(state)
    total, done = 0.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += 1
        done = terminated or truncated
    return total


@SARSA_EPISODE.mistake
def total_discounted(env, q_table, policy, eta, gamma):
    """The total is discounted here. `gamma` belongs in the target only: return the plain sum of the
    rewards."""
    state, _ = env.reset()
    action = policy(state)
    total, weight, done = 0.0, 1.0, False
    while not done:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = policy(next_state)
        target = sarsa_target(reward, q_table[next_state], next_action, gamma, terminated)
        q_table[state, action] += eta * (target - q_table[state, action])
        state, action = next_state, next_action
        total += weight * reward
        weight *= gamma
        done = terminated or truncated
    return total
