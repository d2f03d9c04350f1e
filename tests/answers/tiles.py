"""Answers to lesson 14, which a model wrote from the lesson's text."""

RIGHT: dict[str, list[str]] = {}
WRONG: dict[str, dict[str, str]] = {}

RIGHT["tile_offsets"] = [
    """
def tile_offsets(num_tilings, num_variables):
    offsets = np.zeros((num_tilings, num_variables))
    for t in range(num_tilings):
        for i in range(num_variables):
            offsets[t, i] = (t * (2 * i + 1)) % num_tilings / num_tilings
    return offsets
""",
    """
def tile_offsets(n, d):
    return np.array([[t * odd / n % 1 for odd in range(1, 2 * d, 2)] for t in range(n)])
""",
    """
def tile_offsets(num_tilings, num_variables):
    t, i = np.indices((num_tilings, num_variables))
    return (np.mod(t + 2 * t * i, num_tilings) / num_tilings).astype(np.float32)
""",
]

RIGHT["active_tiles"] = [
    """
def active_tiles(observation, ranges, num_bins, offsets):
    rows = []
    for t in range(len(offsets)):
        row, stride = 0, 1
        for i in range(len(observation)):
            low, high = ranges[i]
            width = (high - low) / num_bins[i]
            value = min(max(observation[i], low), high)
            row += stride * math.floor((value - low) / width + offsets[t][i])
            stride *= num_bins[i] + 1
        rows.append(row + t * stride)
    return np.array(rows)
""",
    """
def active_tiles(observation, ranges, num_bins, offsets):
    low, high = np.array(ranges).T
    sizes = np.array(num_bins) + 1
    scaled = (np.clip(observation, low, high) - low) * (sizes - 1) / (high - low)
    digits = np.floor(scaled + offsets).astype(np.int32)
    within = np.ravel_multi_index(tuple(digits.T), sizes, order="F")
    return within + sizes.prod() * np.arange(len(offsets))
""",
    """
def active_tiles(observation, ranges, num_bins, offsets):
    sizes = [n + 1 for n in num_bins] + [len(offsets)]
    places = [np.interp(x, r, (0, n)) for x, r, n in zip(observation, ranges, num_bins)]
    digits = (offsets + places).astype(int).tolist()
    return np.array([state_index(own + [t], sizes) for t, own in enumerate(digits)])
""",
]

RIGHT["tile_values"] = [
    """
def tile_values(weights, tiles):
    total = np.zeros(weights.shape[1])
    for tile in tiles:
        total += weights[tile]
    return total
""",
    """tile_values = lambda w, tiles: sum(w[t] for t in tiles)""",
    """
def tile_values(weights, tiles):
    features = np.zeros(len(weights))
    features[tiles] = 1
    return features @ weights
""",
]

RIGHT["semi_gradient_update"] = [
    """
def semi_gradient_update(w, tiles, action, reward, next_tiles, terminated, eta, gamma):
    best = 0 if terminated else np.max(np.sum(w[next_tiles], axis=0))
    delta = reward + gamma * best - np.sum(w[tiles, action])
    for tile in tiles:
        w[tile][action] += eta * delta / tiles.size
""",
    """
def semi_gradient_update(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    gradient = np.zeros_like(weights)
    gradient[tiles, action] = 1
    target = td_target(reward, tile_values(weights, next_tiles), gamma, terminated)
    weights += eta / gradient.sum() * (target - (gradient * weights).sum()) * gradient
    return weights
""",
    """
def semi_gradient_update(weights, tiles, action, reward, next_tiles, terminated, eta, gamma):
    old = tile_values(weights, tiles)[action]
    target = reward + gamma * (1 - terminated) * max(tile_values(weights, next_tiles))
    new = (1 - eta) * old + eta * target
    np.add.at(weights[:, action], tiles, (new - old) / len(next_tiles))
""",
]

RIGHT["TileAgent"] = [
    """
class TileAgent:
    def __init__(self, settings, num_actions):
        self.s = settings
        self.shifts = tile_offsets(settings.num_tilings, len(settings.ranges))
        rows = settings.num_tilings
        for n in settings.num_bins:
            rows *= n + 1
        self.weights = np.zeros([rows, num_actions])

    def tiles_of(self, obs):
        return active_tiles(obs, self.s.ranges, self.s.num_bins, self.shifts)

    def get_action(self, obs, episode):
        return np.argmax(tile_values(self.weights, self.tiles_of(obs)))

    def update_q_function(self, obs, a, r, obs2, terminated):
        tiles, nxt = self.tiles_of(obs), self.tiles_of(obs2)
        semi_gradient_update(self.weights, tiles, a, r, nxt, terminated, self.s.eta, self.s.gamma)
""",
    """
class TileAgent:
    def __init__(self, settings, num_actions):
        vars(self).update(vars(settings))
        size = np.prod(np.array(self.num_bins) + 1)
        self.weights = np.full((size * self.num_tilings, num_actions), 0.0)

    def tiles_of(self, observation):
        offsets = tile_offsets(self.num_tilings, len(observation))
        return active_tiles(observation, self.ranges, self.num_bins, offsets)

    def get_action(self, observation, episode):
        values = list(self.weights[self.tiles_of(observation)].sum(0))
        return values.index(max(values))

    def update_q_function(self, observation, action, reward, next_observation, terminated):
        if not terminated:
            reward += self.gamma * self.weights[self.tiles_of(next_observation)].sum(0).max()
        cells = self.tiles_of(observation), action
        self.weights[cells] += self.eta / self.num_tilings * (reward - self.weights[cells].sum())
""",
    """
from functools import partial
class TileAgent:
    def __init__(self, settings, num_actions):
        offsets = tile_offsets(settings.num_tilings, len(settings.num_bins))
        self.code = partial(
            active_tiles, ranges=settings.ranges, num_bins=settings.num_bins, offsets=offsets
        )
        self.rates = settings.eta, settings.gamma
        rows = math.prod([len(offsets), *(n + 1 for n in settings.num_bins)])
        self.weights = np.zeros((rows, num_actions), dtype=np.float32)

    def tiles_of(self, observation):
        return self.code(observation)

    def get_action(self, observation, episode=0):
        return decide_action(
            tile_values(self.weights, self.code(observation)), 0, np.random.default_rng(0)
        )

    def update_q_function(self, o, a, r, o2, end):
        semi_gradient_update(self.weights, self.code(o), a, r, self.code(o2), end, *self.rates)
""",
]


def spoiled(sound, faults):
    """A wrong answer per fault. A fault is some text of `sound`, and what takes its place."""
    assert all(old in sound for old, _ in faults.values())
    return {label: sound.replace(*edit) for label, edit in faults.items()}


WRONG["tile_offsets"] = spoiled(
    RIGHT["tile_offsets"][0],
    {
        "remainder by the variables": ("% num_tilings", "% num_variables"),
        "brackets lost": ("(2 * i + 1)", "2 * i + 1"),
        "a list": ("return offsets", "return offsets.tolist()"),
    },
)
WRONG["active_tiles"] = spoiled(
    RIGHT["active_tiles"][0],
    {
        "first variable's offset": ("offsets[t][i]", "offsets[t][0]"),
        "first variable's bins": ("stride *= num_bins[i]", "stride *= num_bins[0]"),
        "rounded up": ("math.floor", "math.ceil"),
        "a tuple": ("np.array(rows)", "tuple(rows)"),
        "floats": ("math.floor(", "1.0 * math.floor("),
        "return inside the loop": ("    return np", "        return np"),
    },
)
WRONG["tile_values"] = spoiled(
    RIGHT["tile_values"][0],
    {
        "two actions": ("weights.shape[1]", "2"),
        "last tile only": ("total += ", "total = "),
        "a list": ("return total", "return total.tolist()"),
    },
)
WRONG["semi_gradient_update"] = spoiled(
    RIGHT["semi_gradient_update"][0],
    {
        "eight tilings": ("tiles.size", "8"),
        "best of each tile": (
            "np.max(np.sum(w[next_tiles], axis=0))",
            "w[next_tiles].max(1).sum()",
        ),
        "same action next": (
            "np.max(np.sum(w[next_tiles], axis=0))",
            "w[next_tiles, action].sum()",
        ),
        "future after the end": ("0 if terminated else ", ""),
    },
)
WRONG["TileAgent"] = spoiled(
    RIGHT["TileAgent"][0],
    {
        "divides eta again": ("self.s.eta", "self.s.eta / len(tiles)"),
        "a float action": ("return np.argmax", "return 1.0 * np.argmax"),
        "lowest value": ("np.argmax", "np.argmin"),
        "two actions": ("rows, num_actions]", "rows, 2]"),
    },
)
