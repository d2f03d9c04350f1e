"""Correct answers in many styles, by exercise id. Every one must pass its check.

The answers are synthetic: a model wrote them from the lesson texts.
Each text runs in `tests.kit.program_with`, so it can call the earlier pieces.
"""

RIGHT: dict[str, list[str]] = {}

RIGHT["lean_policy"] = [
    """
def lean_policy(obs):
    x, v, angle, spin = obs
    if angle <= 0:
        return 0
    print("pushing right")
    return 1
""",
    """lean_policy = lambda o: (o[-2] > 0).astype(int)""",
    """
def lean_policy(observation):
    return np.where(observation[2] > 0, 1, 0)
""",
    """
def lean_policy(observation):
    return max(0, int(np.sign(observation.tolist()[2])))
""",
    """
def lean_policy(observation):
    return float(observation[2]) > 0
""",
]

RIGHT["run_episode"] = [
    """
def run_episode(env, policy, seed):
    obs = env.reset(seed=seed)[0]
    actions = []
    while True:
        actions.append(policy(obs))
        result = env.step(actions[-1])
        obs = result[0]
        if any(result[2:4]):
            return len(actions)
""",
    """
from itertools import count
def run_episode(env, policy, seed):
    obs, info = env.reset(seed=seed, options=None)
    for t in count():
        obs, _, fell, late, info = env.step(action=int(policy(obs)))
        if fell | late:
            break
    print(f"Finished after {t + 1} steps")
    return np.int64(t + 1)
""",
    """
def run_episode(env, policy, seed):
    def play(obs):
        obs, _, terminated, truncated, _ = env.step(policy(obs))
        return 1 if terminated or truncated else 1 + play(obs)
    return play(env.reset(seed=seed)[0])
""",
    """
def run_episode(env, policy, seed):
    obs, _ = env.reset(seed=seed)
    n, terminated, truncated = 0, False, False
    while terminated == False and truncated == False:
        obs, _, terminated, truncated, _ = env.step(policy(obs))
        n = n + 1
    env.close()
    return n
""",
    """
def run_episode(env, policy, seed):
    action, n, done = policy(env.reset(seed=seed)[0]), 0, False
    while not done:
        obs, _, *flags, _ = env.step(action)
        action, n, done = policy(obs), n + 1, True in flags
    return n
""",
]

RIGHT["bins"] = [
    """
def bins(low, high, num):
    return [low + i * (high - low) / num for i in range(1, num)]
""",
    """
def bins(low, high, num):
    edges, edge = (), low
    while len(edges) < num - 1:
        edge += (high - low) / num
        edges += (edge,)
    return edges
""",
    """
def bins(a, b, n):
    return np.linspace(a, b, n, endpoint=False, dtype=np.float32)[1:]
""",
    """
def bins(low, high, num):
    if num == 1:
        return []
    first = low + (high - low) / num
    return [first] + bins(first, high, num - 1)
""",
    """
def bins(low, high, num):
    return np.histogram_bin_edges([], num, (low, high))[1:-1]
""",
]

RIGHT["digitize"] = [
    """
def digitize(observation, edges):
    return [np.digitize(observation[i], edges[i]) for i in range(len(edges))]
""",
    """
def digitize(observation, edges):
    return np.array([np.searchsorted(e, x, side="right") for x, e in zip(observation, edges)])
""",
    """
import bisect
def digitize(observation, edges):
    return tuple(map(bisect.bisect, edges, observation))
""",
    """
def digitize(observation, edges):
    result = np.zeros(observation.shape[0])
    for i, value in enumerate(observation):
        for edge in edges[i]:
            if value < edge:
                break
            result[i] += 1
    return result
""",
    """
def digitize(observation, edges):
    if len(edges) == 0:
        return []
    return [(edges[0] <= observation[0]).sum()] + digitize(observation[1:], edges[1:])
""",
]

RIGHT["state_index"] = [
    """
def state_index(digits, sizes):
    return sum(d * math.prod(sizes[:i]) for i, d in enumerate(digits))
""",
    """
def state_index(digits, sizes):
    return np.ravel_multi_index(digits, sizes, order="F")
""",
    """
def state_index(digits, sizes):
    if not digits:
        return 0
    return digits[0] + sizes[0] * state_index(digits[1:], sizes[1:])
""",
    """
def state_index(digits, sizes):
    return np.dot(digits, np.cumprod((1,) + sizes[:-1]))
""",
    """
def state_index(digits, sizes):
    row = 0
    for i in range(len(digits)):
        row += digits[i] * np.prod(sizes[:i])
    return int(row)
""",
]

RIGHT["discounted_return"] = [
    """
def discounted_return(rewards, gamma):
    if rewards == []:
        return 0
    return rewards[0] + gamma * discounted_return(rewards[1:], gamma)
""",
    """
def discounted_return(rewards, gamma):
    return np.array(rewards) @ gamma ** np.arange(len(rewards))
""",
    """
def discounted_return(rewards, gamma):
    todo, total = rewards.copy(), 0
    while todo:
        total = todo.pop() + gamma * total
    return total
""",
    """
def discounted_return(rewards, gamma):
    return np.polyval(rewards[::-1], gamma)
""",
    """
def discounted_return(r, g):
    terms = [x * pow(g, t) for t, x in enumerate(r)]
    print(terms)
    return math.fsum(terms)
""",
]

RIGHT["make_q_table"] = [
    """
def make_q_table(num_states, num_actions, rng):
    return rng.uniform(low=0, high=1, size=[num_states, num_actions])
""",
    """
def make_q_table(num_states, num_actions, rng):
    return rng.random((num_states, num_actions), dtype=np.float32)
""",
    """
def make_q_table(rows, columns, rng):
    table = np.zeros((rows, columns))
    for a in range(columns):
        for s in range(rows):
            table[s][a] = rng.random()
    return table
""",
    """
def make_q_table(num_states, num_actions, rng):
    return rng.random(num_states * num_actions).reshape(num_actions, -1).T
""",
    """
def make_q_table(num_states, num_actions, rng):
    return np.random.default_rng(rng.integers(2**32)).random((num_states, num_actions))
""",
]

RIGHT["td_target"] = [
    """
def td_target(reward, next_values, gamma, terminated):
    return reward + gamma * next_values.max() * (1 - terminated)
""",
    """
def td_target(reward, next_values, gamma, terminated):
    if terminated is True:
        return reward
    else:
        return reward + gamma * sorted(next_values)[-1]
""",
    """
def td_target(r, row, g, end):
    return np.where(end, r, np.max(r + g * row))
""",
    """
def td_target(reward, next_values, gamma, terminated):
    best = -math.inf
    for value in next_values:
        if value > best:
            best = value
    return np.float32(reward + (0 if terminated else gamma * best))
""",
]

RIGHT["update_q_table"] = [
    """
def update_q_table(q, s, a, r, s2, terminated, eta, gamma):
    q[s][a] = (1 - eta) * q[s][a] + eta * td_target(r, q[s2], gamma, terminated)
    return q
""",
    """
def update_q_table(q, s, a, r, s2, terminated, eta, gamma):
    error = r + gamma * (not terminated) * max(q[s2, :]) - q[s, a]
    np.add.at(q, (s, a), eta * error)
    return error
""",
    """
def update_q_table(q, s, a, r, s2, terminated, eta, gamma):
    target = td_target(reward=r, next_values=q[s2], gamma=gamma, terminated=terminated)
    row = q[s]
    row[a] *= 1 - eta
    row[a] += eta * target
""",
    """
import warnings
def update_q_table(q, s, a, r, s2, terminated, eta, gamma):
    warnings.warn("updating")
    new = q.copy()
    if not terminated:
        r += gamma * q[s2, q[s2].argmax()]
    new[s, a] -= eta * (q[s, a] - r)
    q[:] = new
""",
]

RIGHT["epsilon_at"] = [
    """
def epsilon_at(episode, start):
    return start * (1 / (episode + 1))
""",
    """epsilon_at = lambda n, first: np.divide(first, 1 + n)""",
    """
def epsilon_at(episode, start):
    for n in range(1, episode + 1):
        start *= n / (n + 1)
    return start
""",
    """
from fractions import Fraction
def epsilon_at(episode, start):
    return Fraction(start) / (episode + 1)
""",
    """
def epsilon_at(episode, start):
    assert episode >= 0 and 0 <= start <= 1
    return start if episode == 0 else start * (episode + 1) ** -1
""",
]

RIGHT["decide_action"] = [
    """
def decide_action(values, epsilon, rng):
    tied = np.flatnonzero(np.isclose(values, values.max()))
    return tied[-1] if rng.random() >= epsilon else rng.integers(len(values))
""",
    """
def decide_action(values, epsilon, rng):
    if epsilon <= rng.uniform(0, 1):
        return values.tolist().index(max(values))
    return rng.choice(range(values.size))
""",
    """
def decide_action(values, epsilon, rng):
    p = np.full(len(values), epsilon / len(values))
    p[values.argmax()] += 1 - epsilon
    return rng.choice(len(values), p=p)
""",
    """
def decide_action(values, epsilon, rng):
    order = rng.permutation(len(values))
    return order[0] if rng.binomial(1, epsilon) else max(order, key=lambda a: values[a])
""",
    """
def decide_action(values, epsilon, rng):
    u = rng.random()
    if u < epsilon:
        return int(u / epsilon * len(values))
    return np.argsort(values)[-1]
""",
    """
def decide_action(values, epsilon, rng):
    explore = epsilon > 0 and rng.random() > 1 - epsilon
    print("exploring" if explore else "greedy")
    if explore:
        return rng.integers(0, len(values) - 1, endpoint=True)
    return rng.choice(np.where(values == values.max())[0])
""",
    """
def decide_action(values, epsilon, rng):
    noise = rng.random(len(values))
    return np.argmax(noise if rng.random() < epsilon else values)
""",
]

RIGHT["Brain"] = [
    """
class Brain:
    def __init__(self, recipe, num_actions, rng):
        self.r, self.generator = recipe, rng
        self.q_table = make_q_table(np.prod(recipe.num_bins), num_actions, rng)
    def digitize_state(self, o):
        edges = [bins(*self.r.ranges[i], self.r.num_bins[i]) for i in range(len(o))]
        return state_index(digitize(o, edges), self.r.num_bins)
    def update_q_table(self, o, a, r, o2, end):
        s, s2 = map(self.digitize_state, (o, o2))
        update_q_table(self.q_table, s, a, r, s2, end, gamma=self.r.gamma, eta=self.r.eta)
        return self.q_table
    def decide_action(self, o, episode):
        epsilon = epsilon_at(episode, self.r.epsilon_start)
        return decide_action(self.q_table[self.digitize_state(o), :], epsilon, self.generator)
""",
    """
class Brain:
    def __init__(self, recipe, num_actions, rng):
        self.__dict__.update(vars(recipe))
        self.n, self.rng = num_actions, rng
        self.q_table = rng.uniform(size=(math.prod(self.num_bins), self.n)).astype("float32")
    def digitize_state(self, observation):
        row, weight = 0, 1
        for x, (low, high), n in zip(observation, self.ranges, self.num_bins):
            row += weight * np.digitize(x, np.linspace(low, high, n + 1)[1:-1])
            weight *= n
        return row
    def update_q_table(self, observation, action, reward, next_observation, terminated):
        if not terminated:
            reward += self.gamma * self.q_table[self.digitize_state(next_observation)].max()
        cell = self.digitize_state(observation), action
        self.q_table[cell] = (1 - self.eta) * self.q_table[cell] + self.eta * reward
    def decide_action(self, observation, episode):
        if self.epsilon_start / (episode + 1) <= self.rng.uniform(0, 1):
            return np.argmax(self.q_table[self.digitize_state(observation)][:])
        return self.rng.choice(self.n)
""",
    """
class Brain:
    def __init__(self, recipe, num_actions, rng):
        table_rng, self.rng = rng.spawn(2)
        self.recipe = recipe
        self.q_table = make_q_table(math.prod(recipe.num_bins), num_actions, table_rng)
        print("made a table of", self.q_table.shape)
    def digitize_state(self, o):
        sizes, (low, high) = np.array(self.recipe.num_bins), np.array(self.recipe.ranges).T
        digits = np.clip(np.floor((o - low) / (high - low) * sizes), 0, sizes - 1)
        return np.ravel_multi_index(digits.astype(int), sizes, order="F")
    def row(self, o):
        return self.q_table[self.digitize_state(o)]
    def update_q_table(self, o, a, r, o2, terminated):
        target = td_target(r, self.row(o2), self.recipe.gamma, terminated)
        self.row(o)[a] += self.recipe.eta * (target - self.row(o)[a])
    def decide_action(self, o, episode):
        return decide_action(self.row(o), self.recipe.epsilon_start / (1 + episode), self.rng)
""",
    """
class Brain:
    __slots__ = ("q_table", "_recipe", "_rng", "_edges")
    def __init__(self, recipe, num_actions, rng):
        self._recipe, self._rng, self._edges, rows = recipe, rng, [], 1
        for (low, high), n in zip(recipe.ranges, recipe.num_bins):
            self._edges.append(bins(low, high, n))
            rows *= n
        self.q_table = make_q_table(num_states=rows, num_actions=num_actions, rng=rng)
    def digitize_state(self, o):
        return state_index(digitize(o, self._edges), self._recipe.num_bins)
    def update_q_table(self, o, a, r, o2, end):
        table, s, s2 = self.q_table.copy(), self.digitize_state(o), self.digitize_state(o2)
        update_q_table(table, s, a, r, s2, end, self._recipe.eta, self._recipe.gamma)
        self.q_table = table
    def decide_action(self, o, episode):
        row = self.q_table[self.digitize_state(o)]
        if self._rng.random() < epsilon_at(episode, self._recipe.epsilon_start):
            return int(self._rng.integers(self.q_table.shape[1]))
        return int(self._rng.choice(np.flatnonzero(row == row.max())))
""",
]

RIGHT["Agent"] = [
    """
class Agent:
    def __init__(self, *args):
        self.brain = Brain(*args)
    def update_q_function(self, *args):
        return self.brain.update_q_table(*args)
    def get_action(self, *args):
        return self.brain.decide_action(*args)
""",
    """
class Agent:
    def __init__(self, recipe, num_actions, rng):
        self.brain = Brain(rng=rng, recipe=recipe, num_actions=num_actions)
    def update_q_function(self, o, a, r, o2, end):
        self.brain.update_q_table(
            observation=o, action=a, reward=r, next_observation=o2, terminated=end
        )
    def get_action(self, o, n):
        return self.brain.decide_action(episode=n, observation=o)
""",
    """
class Agent:
    def __init__(self, recipe, num_actions, rng):
        self.brain = Brain(recipe, num_actions, rng)
        self.update_q_function = self.brain.update_q_table
        self.get_action = self.brain.decide_action
""",
    """
class Agent:
    def __init__(self, recipe, num_actions, rng):
        self.brain, self.history = Brain(recipe, num_actions, rng), []
    def update_q_function(self, o, a, r, o2, end):
        self.history.append(self.brain.digitize_state(o))
        self.brain.update_q_table(np.array(o), int(a), float(r), np.array(o2), bool(end))
    def get_action(self, o, episode):
        action = int(self.brain.decide_action(o, episode))
        print("action", action)
        return action
""",
    """
class Agent:
    def __init__(self, recipe, num_actions, rng):
        self.brain = Brain(recipe, num_actions, rng)
    def update_q_function(self, o, a, r, o2, end):
        Brain.update_q_table(self.brain, o, a, r, o2, end)
    def get_action(self, o, episode):
        return Brain.decide_action(self.brain, o, episode)
""",
]

RIGHT["shape_reward"] = [
    """
def shape_reward(steps, done, success_steps):
    return done * (2 * (steps >= success_steps) - 1)
""",
    """
def shape_reward(steps, done, success_steps):
    if steps < success_steps:
        return -1.0 if done else 0.0
    return float(done)
""",
    """
def shape_reward(steps, done, goal):
    return np.select([not done, steps > goal - 1], [0, 1], -1)
""",
    """
def shape_reward(steps, done, success_steps):
    match done, steps >= success_steps:
        case True, True:
            return 1
        case True, False:
            return -1
    return 0
""",
]

RIGHT["update_streak"] = [
    """update_streak = lambda streak, steps, goal: (streak + 1) * (steps >= goal)""",
    """
def update_streak(streak, steps, success_steps):
    streak += 1
    if steps < success_steps:
        print("streak lost")
        streak = 0
    return streak
""",
    """
def update_streak(streak, steps, success_steps):
    return streak + 1 if shape_reward(steps, True, success_steps) > 0 else 0
""",
    """
def update_streak(streak, steps, success_steps):
    return np.where(steps < success_steps, 0, streak + 1)
""",
]

# The constructor that lesson 06 supplies.
GIVEN = """
class Environment:
    def __init__(self, recipe, seed):
        self.recipe, self.seed = recipe, seed
        self.env = gym.make("CartPole-v1", max_episode_steps=recipe.max_steps)
        self.agent = apply_options(Agent(recipe, 2, np.random.default_rng(seed)), recipe)
"""

RIGHT["Environment"] = [
    GIVEN
    + """
    def train_episode(self, episode):
        o, _ = self.env.reset() if episode else self.env.reset(seed=self.seed)
        for t in range(self.recipe.max_steps):
            a = self.agent.get_action(o, episode)
            o2, _, fell, late, _ = self.env.step(a)
            r = shape_reward(t + 1, fell or late, self.recipe.success_steps)
            self.agent.update_q_function(o, a, r, o2, fell)
            o = o2
            if fell or late:
                break
        return t + 1
    def run(self):
        lengths, streak = [], 0
        while streak < self.recipe.streak_goal and len(lengths) < self.recipe.max_episodes:
            lengths.append(self.train_episode(len(lengths)))
            streak = update_streak(streak, lengths[-1], self.recipe.success_steps)
            print(f"Episode {len(lengths)}: {lengths[-1]} steps")
        return Result(solved=streak == self.recipe.streak_goal, lengths=lengths)
""",
    GIVEN
    + """
    def train_episode(self, episode):
        return self.advance(self.env.reset(seed=None if episode else self.seed)[0], episode, 1)
    def advance(self, o, episode, n):
        a = self.agent.get_action(observation=o, episode=episode)
        o2, _, fell, late, _ = self.env.step(int(a))
        r = shape_reward(n, fell or late, self.recipe.success_steps)
        self.agent.update_q_function(
            observation=o, action=a, reward=r, next_observation=o2, terminated=fell
        )
        return n if fell or late else self.advance(o2, episode, n + 1)
    def run(self):
        lengths, goal = np.zeros(0, int), self.recipe.streak_goal
        for episode in np.arange(self.recipe.max_episodes):
            lengths = np.append(lengths, self.train_episode(episode))
            solved = (lengths[-goal:] >= self.recipe.success_steps).sum() == goal
            if solved:
                break
        return Result(lengths, solved)
""",
    """
import sys
class Environment:
    def __init__(self, recipe, seed):
        self.settings, self.next_seed, self.lengths, self.streak = recipe, seed, [], 0
        self.env = gym.make("CartPole-v1", max_episode_steps=recipe.max_steps)
        self.agent = Agent(recipe, self.env.action_space.n, np.random.default_rng(seed))
    def train_episode(self, episode):
        seen = [self.env.reset(seed=self.next_seed)[0]]
        self.next_seed, done = None, False
        while not done:
            a = self.agent.get_action(seen[-1], episode)
            o, _, fell, late, _ = self.env.step(a)
            done = fell or late
            r = 0 if not done else 1 if len(seen) >= self.settings.success_steps else -1
            self.agent.update_q_function(seen[-1], a, r, o, fell)
            seen.append(o)
        return len(seen) - 1
    def run(self):
        for episode in range(self.settings.max_episodes):
            print(".", end="", file=sys.stderr)
            self.lengths += [self.train_episode(episode)]
            self.streak = update_streak(self.streak, self.lengths[-1], self.settings.success_steps)
            if self.streak == self.settings.streak_goal:
                break
        self.env.close()
        return Result(tuple(self.lengths), self.streak == self.settings.streak_goal)
""",
    GIVEN
    + """
    def transitions(self, episode):
        o, info = self.env.reset(**({"seed": self.seed} if episode == 0 else {}))
        fell = late = False
        while not (fell or late):
            a = self.agent.get_action(o, episode)
            o2, _, fell, late, info = self.env.step(a)
            yield o, a, o2, fell, late
            o = o2.copy()
    def train_episode(self, episode):
        for n, (o, a, o2, fell, late) in enumerate(self.transitions(episode), 1):
            r = shape_reward(n, fell | late, self.recipe.success_steps)
            self.agent.update_q_function(o, a, r, o2, fell)
        return n
    def run(self):
        lengths, streak = [], 0
        for episode in range(self.recipe.max_episodes):
            lengths.append(n := self.train_episode(episode=episode))
            streak = streak + 1 if n >= self.recipe.success_steps else 0
            if streak >= self.recipe.streak_goal:
                break
        else:
            return Result(lengths, False)
        return Result(lengths, True)
""",
]

RIGHT["moving_average"] = [
    """
def moving_average(values, window):
    return np.convolve(values, np.ones(window) / window, "valid")
""",
    """
def moving_average(values, window):
    sums = np.cumsum([0] + values)
    return (sums[window:] - sums[:-window]) / window
""",
    """
from collections import deque
from statistics import mean
def moving_average(values, window):
    recent, means = deque(maxlen=window), []
    for value in values:
        recent.append(value)
        if len(recent) == window:
            means.append(mean(recent))
    return tuple(means)
""",
    """
def moving_average(values, window):
    return np.lib.stride_tricks.sliding_window_view(values, window).mean(axis=1)
""",
    """
def moving_average(xs, w):
    return [] if len(xs) < w else [sum(xs[:w]) / w] + moving_average(xs[1:], w)
""",
]

RIGHT["evaluate"] = [
    """
def evaluate(brain, env, seeds):
    best = brain.q_table.argmax(axis=1)
    return np.mean([run_episode(env, lambda o: best[brain.digitize_state(o)], s) for s in seeds])
""",
    """
def evaluate(brain, env, seeds):
    total = 0
    for i in range(len(seeds)):
        o, done = env.reset(seed=seeds[i])[0], False
        while not done:
            row = list(brain.q_table[brain.digitize_state(o)])
            o, _, fell, late, _ = env.step(row.index(max(row)))
            total, done = total + 1, fell or late
        print("seed", seeds[i], "done")
    return total / len(seeds)
""",
    """
from statistics import fmean
def evaluate(brain, env, seeds):
    rng = np.random.default_rng()
    def policy(o):
        return decide_action(brain.q_table[brain.digitize_state(o)], 0.0, rng)
    return fmean(run_episode(env=env, policy=policy, seed=s) for s in seeds)
""",
    """
from copy import deepcopy
def evaluate(brain, env, seeds):
    frozen, mean = deepcopy(brain), 0
    policy = lambda o: np.argsort(frozen.q_table[frozen.digitize_state(o), :])[-1]
    for n, seed in enumerate(seeds, 1):
        mean += (run_episode(env, policy, seed) - mean) / n
    return mean
""",
]

RIGHT["median_interval"] = [
    """
def median_interval(values):
    n = len(values)
    k = int(n / 2 - 0.98 * n**0.5)
    return [sorted(values)[k - 1], sorted(values, reverse=True)[k - 1]]
""",
    """
def median_interval(values):
    k = np.floor(len(values) / 2 - 0.98 * np.sqrt(len(values))).astype(int)
    return np.sort(values)[[k - 1, -k]]
""",
    """
import heapq
def median_interval(values):
    k = int((len(values) - 1.96 * math.sqrt(len(values))) // 2)
    return heapq.nsmallest(k, values)[-1], heapq.nlargest(k, values)[-1]
""",
    """
def median_interval(values):
    rest = values.copy()
    rest.sort()
    for _ in range(math.floor(len(values) / 2 - 0.98 * math.sqrt(len(values)))):
        low, high = rest.pop(0), rest.pop()
    return float(low), float(high)
""",
]

RIGHT["sarsa_target"] = [
    """sarsa_target = lambda r, row, a, g, end: r + g * row[a] * (not end)""",
    """
def sarsa_target(reward, next_values, next_action, gamma, terminated):
    return td_target(reward, next_values[[next_action]], gamma, terminated)
""",
    """
def sarsa_target(reward, next_values, next_action, gamma, terminated):
    if terminated == False:
        reward += gamma * next_values.item(next_action)
    return reward
""",
    """
def sarsa_target(r, row, a, gamma, terminated):
    return np.where(terminated, r, discounted_return([r, np.eye(len(row))[a] @ row], gamma))
""",
]

RIGHT["expected_sarsa_target"] = [
    """
def expected_sarsa_target(r, row, epsilon, gamma, terminated):
    p = np.ones(len(row)) * epsilon / len(row)
    p[np.argmax(row)] += 1 - epsilon
    return r + (1 - terminated) * gamma * (p @ row)
""",
    """
def expected_sarsa_target(r, row, epsilon, gamma, terminated):
    each = [sarsa_target(r, row, a, gamma, terminated) for a in range(row.size)]
    return epsilon * np.mean(each) + (1 - epsilon) * td_target(r, row, gamma, terminated)
""",
    """
def expected_sarsa_target(r, row, epsilon, gamma, terminated):
    ties = row == row.max()
    p = epsilon / len(row) + (1 - epsilon) * ties / ties.sum()
    return r if terminated else r + gamma * np.average(row, weights=p)
""",
    """
def expected_sarsa_target(r, row, epsilon, gamma, terminated):
    if terminated:
        return r
    return r + gamma * (max(row) - epsilon * (max(row) - sum(row) / len(row)))
""",
]

RIGHT["double_q_target"] = [
    """
def double_q_target(r, chooser, scorer, gamma, terminated):
    return sarsa_target(r, scorer, chooser.argmax(), gamma, terminated)
""",
    """
def double_q_target(r, chooser, scorer, gamma, terminated):
    return r + gamma * max(zip(chooser, scorer))[1] * (1 - terminated)
""",
    """
def double_q_target(r, chooser, scorer, gamma, terminated):
    best = np.random.default_rng().choice(np.flatnonzero(chooser == chooser.max()))
    return r if terminated else r + gamma * scorer[best]
""",
    """
def double_q_target(r, chooser, scorer, gamma, terminated):
    best = 0
    for a in range(len(chooser)):
        if chooser[a] >= chooser[best]:
            best = a
    return np.float32(r if terminated else r + gamma * scorer[best])
""",
]

RIGHT["changed_rows"] = [
    """
def changed_rows(before, after):
    return sum(not np.array_equal(a, b) for a, b in zip(before, after))
""",
    """
def changed_rows(before, after):
    return len(set(np.nonzero(after - before)[0]))
""",
    """
def changed_rows(before, after):
    return np.count_nonzero(np.abs(after - before).sum(axis=1))
""",
    """
def changed_rows(before, after):
    return before.shape[0] - (before == after).all(1).sum()
""",
    """
def changed_rows(before, after):
    count = 0.0
    for i in range(len(before)):
        if list(before[i]) != list(after[i]):
            count += 1
    return count
""",
]

RIGHT["my_diagnosis"] = [
    """
my_diagnosis = {
    "D": "whole row written",
    "C": "gamma added, not multiplied",
    "B": "digits summed",
    "A": "epsilon never decays",
}
""",
    """
faults = "epsilon never decays|digits summed|gamma added, not multiplied|whole row written"
my_diagnosis = dict(zip("ABCD", np.array(faults.split("|"))))
""",
    """
from collections import OrderedDict
my_diagnosis = OrderedDict(B="digits summed", A="epsilon never decays")
my_diagnosis["C"] = "gamma added, not multiplied"
my_diagnosis["D"] = "whole row written"
""",
]

RIGHT["my_recipe"] = [
    """my_recipe = Recipe(mirror=True, max_steps=200, epsilon_schedule="linear")""",
    """
from dataclasses import replace
my_recipe = replace(Recipe.book(), success_steps=195, eta=1, failure_reward=-100)
""",
    """
my_recipe = Recipe(
    num_bins=np.array([1, 1, 2, 4]),
    ranges=[[-x, x] for x in (2.4, 3, 0.2, math.radians(50))],
    initial_values=[0, 0],
    epsilon_start=0,
)
""",
]
