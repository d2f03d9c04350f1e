"""Answers to lesson 15, which a model wrote from the lesson's text."""

from tests.answers.tiles import spoiled

RIGHT: dict[str, list[str]] = {}
WRONG: dict[str, dict[str, str]] = {}

RIGHT["forward_pass"] = [
    """
def forward_pass(network, inputs):
    z = np.dot(inputs, network[0]) + network[1]
    z[z < 0] = 0
    return z, np.dot(z, network[2]) + network[3]
""",
    """
def forward_pass(net, x):
    w1, b1, w2, b2 = net
    h = (x @ w1 + b1).clip(min=0)
    return [h, b2 + h @ w2]
""",
    """
def forward_pass(network, inputs):
    w1, b1, w2, b2 = network
    sums = np.einsum("bi,ih->bh", inputs, w1) + b1[None, :]
    hidden = sums * (sums > 0)
    return hidden, np.einsum("bh,ha->ba", hidden, w2) + b2
""",
]

RIGHT["loss_gradients"] = [
    """
def loss_gradients(network, inputs, actions, targets):
    w1, b1, w2, b2 = network
    H, Q = forward_pass(network, inputs)
    n = len(actions)
    D = np.zeros_like(Q)
    for i in range(n):
        D[i, actions[i]] = (Q[i, actions[i]] - targets[i]) / n
    E = D @ w2.T
    E[H <= 0] = 0
    return inputs.T @ E, np.sum(E, 0), H.T @ D, np.sum(D, 0)
""",
    """
def loss_gradients(network, inputs, actions, targets):
    w1, b1, w2, b2 = network
    sums = inputs @ w1 + b1
    hidden = np.maximum(0, sums)
    errors = np.eye(len(b2))[actions] * (hidden @ w2 + b2 - targets.reshape(-1, 1))
    back = np.where(sums >= 0, errors @ w2.T, 0)
    n = inputs.shape[0]
    return [inputs.T @ back / n, back.mean(axis=0), hidden.T @ errors / n, errors.mean(axis=0)]
""",
    """
def loss_gradients(network, inputs, actions, targets):
    hidden, values = forward_pass(network, inputs)
    errors = np.take_along_axis(values, actions[:, None], 1) - targets[:, None]
    errors /= len(targets)
    back = errors * network[2].T[actions] * np.sign(hidden)
    w2, b2 = np.zeros_like(network[2]), np.zeros_like(network[3])
    np.add.at(w2.T, actions, errors * hidden)
    np.add.at(b2, actions, errors[:, 0])
    return [np.dot(inputs.T, back), back.sum(0), w2, b2]
""",
]

RIGHT["batch_targets"] = [
    """
def batch_targets(rewards, next_values, gamma, terminated):
    best = np.max(next_values, axis=-1)
    return rewards + gamma * best * (1 - terminated)
""",
    """
def batch_targets(rewards, next_values, gamma, terminated):
    steps = zip(rewards, next_values, terminated)
    return np.array([td_target(r, row, gamma, end) for r, row, end in steps])
""",
    """
def batch_targets(r, q, gamma, ended):
    targets = r.astype(float)
    targets[~ended] += gamma * q[~ended].max(1)
    return targets
""",
]

RIGHT["ReplayMemory"] = [
    """
from collections import deque
class ReplayMemory:
    def __init__(self, capacity, rng):
        self.items, self.rng = deque(maxlen=capacity), rng

    def add(self, transition):
        self.items.append(transition)

    def sample(self, size):
        return [self.items[i] for i in self.rng.choice(len(self.items), size)]
""",
    """
class ReplayMemory:
    def __init__(self, capacity, rng):
        self.ring, self.count, self.rng = [None] * capacity, 0, rng

    def add(self, transition):
        self.ring[self.count % len(self.ring)] = transition
        self.count += 1

    def sample(self, size):
        stored = min(self.count, len(self.ring))
        return tuple(self.ring[int(u * stored)] for u in self.rng.random(size))
""",
    """
class ReplayMemory:
    def __init__(self, capacity, rng):
        self.capacity, self.rng, self.memory = capacity, rng, []

    def __len__(self):
        return len(self.memory)

    def add(self, transition):
        if len(self) == self.capacity:
            self.memory.pop()
        self.memory.insert(0, list(transition))

    def sample(self, size):
        batch = []
        while len(batch) < size:
            batch.append(self.memory[self.rng.integers(0, len(self))])
        return batch
""",
]

_START = """
class DQNAgent:
    def __init__(self, settings, num_actions, rng):
        self.settings = settings
        self.rng = rng
        self.scale = np.array(settings.scale)
        self.network = make_network(len(self.scale), settings.num_hidden, num_actions, rng)
        self.target_network = [np.array(part) for part in self.network]
        self.memory = ReplayMemory(settings.capacity, rng)
        self.steps = 0
"""
RIGHT["DQNAgent"] = [
    _START
    + """
    def get_action(self, obs, episode):
        q = forward_pass(self.network, (obs / self.scale).reshape(1, -1))[1][0]
        if self.rng.random() < self.settings.epsilon:
            return self.rng.integers(len(q))
        return q.argmax()

    def update_q_function(self, obs, action, reward, obs2, terminated):
        self.memory.add((obs / self.scale, action, reward, obs2 / self.scale, terminated))
        batch = self.memory.sample(self.settings.batch_size)
        x, a, r, x2, end = [np.array([step[k] for step in batch]) for k in range(5)]
        y = batch_targets(r, forward_pass(self.target_network, x2)[1], self.settings.gamma, end)
        grads = loss_gradients(self.network, x, a, y)
        for k in range(4):
            self.network[k] -= self.settings.eta * grads[k]
        self.steps += 1
        if not self.steps % self.settings.copy_every:
            self.target_network = [np.copy(w) for w in self.network]
""",
    "import copy"
    + _START
    + """
    def values(self, network, observations):
        return forward_pass(network, np.atleast_2d(observations) / self.scale)[1]

    def get_action(self, observation, episode):
        values = self.values(self.network, observation).ravel()
        return decide_action(values, self.settings.epsilon, self.rng)

    def update_q_function(self, *step):
        s = self.settings
        self.steps += 1
        self.memory.add(step)
        o, a, r, o2, ended = (np.stack(part) for part in zip(*self.memory.sample(s.batch_size)))
        y = r + s.gamma * ~ended * self.values(self.target_network, o2).max(1)
        grads = loss_gradients(self.network, o / self.scale, a, y)
        self.network = tuple(w - s.eta * g for w, g in zip(self.network, grads))
        if self.steps % s.copy_every == 0:
            self.target_network = copy.deepcopy(self.network)
""",
    _START
    + """
    def get_action(self, observation, episode):
        hidden, values = forward_pass(self.network, np.divide([observation], self.scale))
        chances = np.full(values.size, self.settings.epsilon / values.size)
        chances[values.argmax()] += 1 - self.settings.epsilon
        return int(self.rng.choice(values.size, p=chances))

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        pair = np.array([observation, next_observation]) / self.scale
        self.memory.add((pair[0], action, reward, pair[1], terminated))
        columns = list(map(np.asarray, zip(*self.memory.sample(size=self.settings.batch_size))))
        ahead = forward_pass(self.target_network, columns[3])[1]
        targets = batch_targets(columns[2], ahead, self.settings.gamma, columns[4])
        for k, gradient in enumerate(loss_gradients(self.network, *columns[:2], targets)):
            self.network[k] = self.network[k] - gradient * self.settings.eta
        self.steps += 1
        if self.steps == self.settings.copy_every:
            self.steps = 0
            for old, new in zip(self.target_network, self.network):
                old[...] = new
""",
]

WRONG["forward_pass"] = spoiled(
    RIGHT["forward_pass"][0],
    {
        "absolute value": ("z[z < 0] = 0", "z = abs(z)"),
        "entry by entry": ("np.dot(z, network[2])", "z * network[2]"),
        "lists": ("return z,", "return z.tolist(),"),
    },
)
WRONG["loss_gradients"] = spoiled(
    RIGHT["loss_gradients"][0],
    {
        "mask never applies": ("H <= 0", "H < 0"),
        "no transpose": ("w2.T", "w2"),
        "mean over every entry": ("/ n", "/ Q.size"),
        "takes the step itself": ("    return", "    w2 -= 0.1 * H.T @ D\n    return"),
    },
)
WRONG["batch_targets"] = spoiled(
    RIGHT["batch_targets"][0],
    {
        "a column": ("axis=-1", "axis=-1, keepdims=True"),
        "mean": ("np.max", "np.mean"),
        "changes the rewards": ("return rewards +", "rewards[:] = 0\n    return rewards +"),
    },
)
WRONG["ReplayMemory"] = spoiled(
    RIGHT["ReplayMemory"][0],
    {
        "global generator": ("self.rng.choice", "np.random.choice"),
        "seeded each time": ("self.rng.choice", "np.random.default_rng(0).choice"),
        "chooses among tuples": ("len(self.items), size", "self.items, size"),
        "extends": ("items.append", "items.extend"),
        "positions": ("self.items[i] for", "i for"),
    },
)
WRONG["DQNAgent"] = spoiled(
    RIGHT["DQNAgent"][0],
    {
        "biases never learn": ("k in range(4)", "k in (0, 2)"),
        "gradient of the target network": (
            "gradients(self.network",
            "gradients(self.target_network",
        ),
        "scales in place": ("self.steps += 1", "self.steps += 1; obs2 /= self.scale"),
        "a float action": ("return q.argmax()", "return float(q.argmax())"),
        "copies backwards": (
            "self.target_network = [np.copy(w) for w in self.network]",
            "self.network = [np.copy(w) for w in self.target_network]",
        ),
    },
)
