"""Lesson 15: known mistakes."""

import numpy as np

from qpole.checks.chance import chooses_like, epsilon_greedy
from qpole.exercises.dqn import (
    BATCH_TARGETS,
    DQN_AGENT,
    FORWARD_PASS,
    LOSS_GRADIENTS,
    REPLAY_MEMORY,
)
from qpole.reference import (
    DQNAgent,
    ReplayMemory,
    batch_targets,
    decide_action,
    epsilon_at,
    forward_pass,
    loss_gradients,
)


def _prefers(best):
    """Recognises an agent that explores as it should, but takes `best(case)` for the best."""
    return chooses_like(lambda case: epsilon_greedy(case.values, case.epsilon, best(case)))


def _explores_action_zero(case):
    odds = (1 - case.epsilon) * epsilon_greedy(case.values, 0)
    odds[0] += case.epsilon
    return odds


def _hardly_explores(evidence):
    never = chooses_like(lambda case: epsilon_greedy(case.values, 0))
    decayed = chooses_like(
        lambda case: epsilon_greedy(case.values, epsilon_at(case.episode, case.epsilon))
    )
    return never(evidence) or decayed(evidence)


@FORWARD_PASS.mistake
def no_relu(network, inputs):
    """The hidden layer has no ReLU. Without it, two layers can do no more than one. Replace each
    negative sum by 0."""
    w1, b1, w2, b2 = network
    hidden = inputs @ w1 + b1
    return hidden, hidden @ w2 + b2


@FORWARD_PASS.mistake
def relu_on_values(network, inputs):
    """The values go through a ReLU too, so none can be negative. Only the hidden layer has one."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return hidden, np.maximum(hidden @ w2 + b2, 0)


@FORWARD_PASS.mistake
def bias_forgotten(network, inputs):
    """A bias is left out. Add `b1` to the hidden layer's sums, and `b2` to the values."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1, 0)
    return hidden, hidden @ w2 + b2


@bias_forgotten.also
def _(network, inputs):
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return hidden, hidden @ w2


@bias_forgotten.also
def _(network, inputs):
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1, 0)
    return hidden, hidden @ w2


@FORWARD_PASS.mistake
def bias_after_relu(network, inputs):
    """`b1` is added after the ReLU. It is part of the sum that goes into the ReLU."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1, 0) + b1
    return hidden, hidden @ w2 + b2


@FORWARD_PASS.mistake
def max_for_maximum(network, inputs):
    """`np.max(x, 0)` finds the largest entry along axis 0. To compare each entry with 0, use
    `np.maximum`."""
    w1, b1, w2, b2 = network
    hidden = np.max(inputs @ w1 + b1, 0)
    return hidden, hidden @ w2 + b2


@FORWARD_PASS.mistake
def only_values(network, inputs):
    """This returns the values alone. Return the hidden layer first, and then the values: the
    gradient will need both."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return hidden @ w2 + b2


@FORWARD_PASS.mistake
def results_swapped(network, inputs):
    """The two results are in the wrong order. The hidden layer comes first."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return hidden @ w2 + b2, hidden


@FORWARD_PASS.mistake
def sums_for_hidden(network, inputs):
    """The first result is the hidden layer's sums, before the ReLU. Return the layer after it."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return inputs @ w1 + b1, hidden @ w2 + b2


@LOSS_GRADIENTS.mistake
def sign_reversed(network, inputs, actions, targets):
    """Every gradient has the wrong sign. A gradient points to where the loss grows, so it starts
    from the value minus the target. That is minus the TD error."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (targets - values[rows, actions]) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def not_averaged(network, inputs, actions, targets):
    """These are the gradients of the total over the batch. The loss is the mean, so divide by the
    number of rows."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = values[rows, actions] - targets
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def twice_too_large(network, inputs, actions, targets):
    """Every gradient is twice too large. The loss has a factor of one half, which cancels the 2
    from the square."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = 2 * (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def relu_forgotten(network, inputs, actions, targets):
    """The error flows back through hidden units that were off. Such a unit did not affect the
    value, so multiply by `hidden > 0`."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = d_values @ network[2].T
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def relu_not_its_slope(network, inputs, actions, targets):
    """On the way back, this uses the ReLU or its output. It needs the ReLU's slope: 1 where `hidden
    > 0`, and 0 elsewhere."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * hidden
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@relu_not_its_slope.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = np.maximum(d_values @ network[2].T, 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def every_action(network, inputs, actions, targets):
    """Every action's value is pulled towards the target. A target is about the action that was
    taken, so the other entries of D stay zero."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[:] = (values - targets[:, None]) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@every_action.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[:] = (values[rows, actions] - targets)[:, None] / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def whole_columns(network, inputs, actions, targets):
    """`[:, actions]` picks whole columns. To pick one entry from each row, give the row numbers
    too: `[np.arange(n), actions]`."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[:, actions] = (values[:, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@whole_columns.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[:, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def error_of_best_action(network, inputs, actions, targets):
    """The error uses each row's highest value. Use the value of the action that was taken."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values.max(axis=1) - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def biases_averaged_twice(network, inputs, actions, targets):
    """The biases' gradients are divided by the batch size twice. D already holds that division, so
    use `sum`, not `mean`."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.mean(axis=0), hidden.T @ d_values, d_values.mean(axis=0)]


@LOSS_GRADIENTS.mistake
def biases_wrongly_summed(network, inputs, actions, targets):
    """The biases' gradients have the wrong shape. Each needs one entry per unit, so add down the
    rows with `axis=0`."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums, hidden.T @ d_values, d_values]


@biases_wrongly_summed.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(), hidden.T @ d_values, d_values.sum()]


@biases_wrongly_summed.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=1), hidden.T @ d_values, d_values.sum(axis=1)]


@biases_wrongly_summed.also
def _(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [
        inputs.T @ d_sums,
        d_sums.sum(axis=0, keepdims=True),
        hidden.T @ d_values,
        d_values.sum(axis=0, keepdims=True),
    ]


@LOSS_GRADIENTS.mistake
def weights_transposed(network, inputs, actions, targets):
    """The weights' gradients are transposed. The layer's input comes first in the product, as in
    `hidden.T @ D`."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [d_sums.T @ inputs, d_sums.sum(axis=0), d_values.T @ hidden, d_values.sum(axis=0)]


@LOSS_GRADIENTS.mistake
def layers_in_reverse(network, inputs, actions, targets):
    """The gradients are in the order in which they were worked out. Return them in the network's
    order: w1, b1, w2, b2."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [hidden.T @ d_values, d_values.sum(axis=0), inputs.T @ d_sums, d_sums.sum(axis=0)]


@BATCH_TARGETS.mistake
def max_of_whole_batch(rewards, next_values, gamma, terminated):
    """Every transition gets the largest value in the whole batch. Each needs the largest in its own
    row."""
    return np.where(terminated, rewards, rewards + gamma * next_values.max())


@BATCH_TARGETS.mistake
def max_down_columns(rewards, next_values, gamma, terminated):
    """The maximum runs down the columns, across different transitions. It should run along each
    row."""
    return np.where(terminated, rewards, rewards + gamma * next_values.max(axis=0))


@BATCH_TARGETS.mistake
def future_after_end(rewards, next_values, gamma, terminated):
    """The next state's value is added even where `terminated` is true. There, the target is the
    reward alone."""
    return rewards + gamma * next_values.max(axis=1)


@BATCH_TARGETS.mistake
def flag_reversed(rewards, next_values, gamma, terminated):
    """The future is kept where `terminated` is true, and dropped elsewhere. It should be the other
    way round."""
    return np.where(~terminated, rewards, rewards + gamma * next_values.max(axis=1))


@BATCH_TARGETS.mistake
def last_reward_lost(rewards, next_values, gamma, terminated):
    """Where `terminated` is true, the reward is dropped together with the future. That reward is
    how the agent learns of a fall."""
    return np.where(terminated, 0, rewards + gamma * next_values.max(axis=1))


@BATCH_TARGETS.mistake
def argmax_for_max(rewards, next_values, gamma, terminated):
    """This uses the number of the best next action. The target needs its value: `max`, not
    `argmax`."""
    return np.where(terminated, rewards, rewards + gamma * next_values.argmax(axis=1))


@BATCH_TARGETS.mistake
def no_discount(rewards, next_values, gamma, terminated):
    """The next value counts in full. Multiply it by `gamma`."""
    return np.where(terminated, rewards, rewards + next_values.max(axis=1))


@BATCH_TARGETS.mistake
def one_flag_for_all(rewards, next_values, gamma, terminated):
    """This treats `terminated` as one flag, but each transition has its own. Choose entry by entry,
    with `np.where`."""
    if terminated.any():
        return rewards
    return rewards + gamma * next_values.max(axis=1)


@one_flag_for_all.also
def _(rewards, next_values, gamma, terminated):
    if terminated:
        return rewards
    return rewards + gamma * next_values.max(axis=1)


@REPLAY_MEMORY.mistake
class NeverForgets(ReplayMemory):
    """The memory grows beyond its capacity. Once it is full, each new transition must push out the
    oldest."""

    def add(self, transition):
        self.transitions.append(transition)


@REPLAY_MEMORY.mistake
class ForgetsTheNewest(ReplayMemory):
    """A full memory drops its newest transitions, and keeps the old ones for ever. `pop()` takes
    from the end of a list, and the oldest is at the front."""

    def add(self, transition):
        self.transitions.append(transition)
        if len(self.transitions) > self.capacity:
            self.transitions.pop()


@ForgetsTheNewest.also
class _(ReplayMemory):
    def add(self, transition):
        self.transitions.append(transition)
        if len(self.transitions) > self.capacity:
            del self.transitions[-2]


@REPLAY_MEMORY.mistake
class OneTooFew(ReplayMemory):
    """The memory holds one transition fewer than its capacity. Check whether you test the length
    before or after adding."""

    def add(self, transition):
        self.transitions.append(transition)
        if len(self.transitions) >= self.capacity:
            del self.transitions[0]


@REPLAY_MEMORY.mistake
class OneTooMany(ReplayMemory):
    """The memory holds one transition more than its capacity. Check whether you test the length
    before or after adding."""

    def add(self, transition):
        self.transitions.append(transition)
        if len(self.transitions) > self.capacity + 1:
            del self.transitions[0]


@REPLAY_MEMORY.mistake
class WithoutReplacement(ReplayMemory):
    """A batch never holds the same transition twice, so a new memory cannot fill one. Draw each
    position independently of the others."""

    def sample(self, size):
        positions = self.rng.choice(len(self.transitions), size, replace=False)
        return [self.transitions[position] for position in positions]


@WithoutReplacement.also
class _(ReplayMemory):
    def sample(self, size):
        positions = self.rng.permutation(len(self.transitions))[:size]
        return [self.transitions[position] for position in positions]


@REPLAY_MEMORY.mistake
class NewestNeverDrawn(ReplayMemory):
    """The newest transition is never drawn. `rng.integers(n)` already stops at n - 1."""

    def sample(self, size):
        positions = self.rng.integers(len(self.transitions) - 1, size=size)
        return [self.transitions[position] for position in positions]


@REPLAY_MEMORY.mistake
class DrawsFromCapacity(ReplayMemory):
    """Positions are drawn up to the capacity, even before the memory is full. Draw them below the
    number stored so far."""

    def sample(self, size):
        positions = self.rng.integers(self.capacity, size=size)
        return [self.transitions[position] for position in positions]


@REPLAY_MEMORY.mistake
class LatestOnly(ReplayMemory):
    """A batch is just the latest transitions. The point of the memory is to mix old ones with new,
    so draw them at random."""

    def sample(self, size):
        return self.transitions[-size:]


@REPLAY_MEMORY.mistake
class OneDrawRepeated(ReplayMemory):
    """A batch holds one transition, many times. Draw a new position for each entry."""

    def sample(self, size):
        positions = [self.rng.integers(len(self.transitions))] * size
        return [self.transitions[position] for position in positions]


@DQN_AGENT.mistake(recognised_by=_prefers(lambda case: case.unscaled.argmax()))
class ActsUnscaled(DQNAgent):
    """`get_action` gives the network the raw observation. The network learns from scaled ones, so
    divide by `self.scale` here too."""

    def get_action(self, observation, episode):
        _, values = forward_pass(self.network, np.array([observation]))
        return decide_action(values[0], self.settings.epsilon, self.rng)


@DQN_AGENT.mistake(recognised_by=_prefers(lambda case: case.values.argmin()))
class ActsByTargetNetwork(DQNAgent):
    """The actions come from `self.target_network`, or from the lowest value. Take the best action
    by `self.network`, which is up to date."""

    def get_action(self, observation, episode):
        _, values = forward_pass(self.target_network, np.array([observation / self.scale]))
        return decide_action(values[0], self.settings.epsilon, self.rng)


@DQN_AGENT.mistake(recognised_by=_hardly_explores)
class HardlyExplores(DQNAgent):
    """This explores too little or not at all. Use `settings.epsilon` as it is, in every episode."""

    def get_action(self, observation, episode):
        _, values = forward_pass(self.network, np.array([observation / self.scale]))
        return decide_action(values[0], epsilon_at(episode, self.settings.epsilon), self.rng)


@HardlyExplores.also
class _(DQNAgent):
    def get_action(self, observation, episode):
        _, values = forward_pass(self.network, np.array([observation / self.scale]))
        return decide_action(values[0], 0, self.rng)


@DQN_AGENT.mistake(recognised_by=chooses_like(_explores_action_zero))
class BatchForRow(DQNAgent):
    """`decide_action` is given the whole batch of values. Its length is 1, so exploring always
    picks action 0. Give it row 0."""

    def get_action(self, observation, episode):
        _, values = forward_pass(self.network, np.array([observation / self.scale]))
        return decide_action(values, self.settings.epsilon, self.rng)


@DQN_AGENT.mistake
class LearnsUnscaled(DQNAgent):
    """An observation reaches the network without being scaled. Divide both `observation` and
    `next_observation` by `self.scale`."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@LearnsUnscaled.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation, next_observation
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@LearnsUnscaled.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class TargetsFromNetwork(DQNAgent):
    """The next values come from `self.network`. They should come from `self.target_network`, which
    stays fixed between copies."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class ArraysShared(DQNAgent):
    """After a copy, the target network changes at every step, because it holds the very same arrays
    as the network. Copying the list is not enough: copy each array in it."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = self.network.copy()


@DQN_AGENT.mistake
class NeverCopies(DQNAgent):
    """The target network is never renewed. Count each step in `self.steps`, and copy whenever the
    count is a multiple of `copy_every`."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1


@DQN_AGENT.mistake
class CopiesAtWrongSteps(DQNAgent):
    """The target network is renewed at the wrong steps. First add 1 to `self.steps`. Then copy if
    the remainder of dividing it by `copy_every` is zero."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@CopiesAtWrongSteps.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if (self.steps - 1) % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@CopiesAtWrongSteps.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every:
            self.target_network = [part.copy() for part in self.network]


@CopiesAtWrongSteps.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps == self.settings.copy_every:
            self.target_network = [part.copy() for part in self.network]


@CopiesAtWrongSteps.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps >= self.settings.copy_every:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class CopiesBackwards(DQNAgent):
    """The copy goes the wrong way: `self.network` is set back to the target network, and loses what
    it has learned."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.network = [part.copy() for part in self.target_network]


@DQN_AGENT.mistake
class CopiesBeforeLearning(DQNAgent):
    """The copy is made before this step's learning. Make it last, so that it includes the newest
    change."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient


@CopiesBeforeLearning.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]
        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient


@DQN_AGENT.mistake
class ClimbsTheLoss(DQNAgent):
    """The gradient is added, which makes the loss grow. Subtract it."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part += self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class NetworkUnchanged(DQNAgent):
    """The network does not change. In a loop, `part = part - ...` makes a new array and leaves the
    list as it was. Use `-=`, or store a new list in `self.network`."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part = part - self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class NoLearningRate(DQNAgent):
    """The whole gradient is subtracted. Multiply it by `settings.eta` first."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class LatestStepOnly(DQNAgent):
    """This learns from the latest step alone. Learn from a batch of `settings.batch_size`
    transitions from the memory."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = [(here, action, reward, there, terminated)]
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class NeverLooksAhead(DQNAgent):
    """The targets use the values of the observations themselves. They need those of the next
    observations."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@DQN_AGENT.mistake
class LatestForBatch(DQNAgent):
    """The latest step's `reward` or `terminated` is used for the whole batch. Each transition in
    the batch has its own."""

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, terminated)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]


@LatestForBatch.also
class _(DQNAgent):
    def update_q_function(self, observation, action, reward, next_observation, terminated):
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(reward, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]
