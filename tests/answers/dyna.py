"""Answers to lesson 13 in many styles, and some wrong ones. A model wrote them all."""

from tests.answers.wrong import spoil

RIGHT: dict[str, list[str]] = {}

RIGHT["random_argmax"] = [
    """
def random_argmax(values, rng):
    return rng.choice([a for a, v in enumerate(values) if v == max(values)])
""",
    """
def random_argmax(values, rng):
    order = rng.permutation(len(values))
    return order[np.argmax(values[order])]
""",
    """
def random_argmax(values, rng):
    return max(range(len(values)), key=lambda a: (values[a], rng.random()))
""",
    """
def random_argmax(values, rng):
    return np.argmax(rng.random(len(values)) * np.isclose(values, values.max()))
""",
]

RIGHT["plan_from_model"] = [
    """
def plan_from_model(Q, model, n, eta, gamma, rng):
    for _ in range(n):
        (s, a), (r, t, end) = list(model.items())[rng.integers(len(model))]
        Q[s, a] += eta * (r + (0 if end else gamma * Q[t].max()) - Q[s, a])
""",
    """
def plan_from_model(q_table, model, planning_steps, eta, gamma, rng):
    actions = {}
    for s, a in model:
        actions.setdefault(s, []).append(a)
    for _ in range(planning_steps):
        s = list(actions)[int(rng.random() * len(actions))]
        a = actions[s][int(rng.random() * len(actions[s]))]
        update_q_table(q_table, s, a, *model[s, a], eta, gamma)
    return q_table
""",
    """
def plan_from_model(q_table, model, planning_steps, eta, gamma, rng):
    for pair in rng.choice(list(model), planning_steps):
        update_q_table(q_table, *pair, *model[tuple(pair)], gamma=gamma, eta=eta)
""",
]

_INIT = """
class DynaQ:
    def __init__(self, shape, planning_steps, rng, eta=0.1, gamma=0.95, epsilon=0.1):
        self.q_table, self.model = np.zeros(shape), {}
        self.planning_steps, self.rng = planning_steps, rng
        self.eta, self.gamma, self.epsilon = eta, gamma, epsilon
"""
RIGHT["DynaQ"] = [
    _INIT
    + """
    def act(self, state):
        if self.rng.uniform() >= self.epsilon:
            return random_argmax(self.q_table[state], self.rng)
        return self.rng.choice(self.q_table.shape[1])

    def learn(self, s, a, r, t, end):
        self.model[(s, a)] = [r, t, end]
        update_q_table(self.q_table, s, a, r, t, end, self.eta, self.gamma)
        for _ in range(self.planning_steps):
            plan_from_model(self.q_table, self.model, 1, self.eta, self.gamma, self.rng)
""",
    _INIT
    + """
    def act(self, state):
        best = self.q_table[state] == self.q_table[state].max()
        chances = self.epsilon / len(best) + (1 - self.epsilon) * best / best.sum()
        return self.rng.choice(len(best), p=chances)

    def learn(self, state, action, *outcome):
        self.model.update({(state, action): outcome})
        keys = list(self.model)
        drawn = [keys[i] for i in self.rng.integers(len(keys), size=self.planning_steps)]
        for key in [(state, action), *drawn]:
            update_q_table(self.q_table, *key, *self.model[key], self.eta, self.gamma)
""",
    _INIT
    + """
    def act(self, state):
        row = self.q_table[state]
        return random_argmax(row * (self.rng.random() > self.epsilon), self.rng)

    def learn(self, state, action, reward, next_state, terminated):
        Q = self.q_table
        target = td_target(reward, Q[next_state], self.gamma, terminated)
        Q[state, action] += self.eta * (target - Q[state, action])
        self.model[state, action] = float(reward), int(next_state), int(terminated)
        plan_from_model(Q, self.model, self.planning_steps, self.eta, self.gamma, self.rng)
        return self
""",
]

RIGHT["plan_with_bonus"] = [
    """
def plan_with_bonus(Q, model, waited, kappa, n, eta, gamma, rng):
    states = list(set(key[0] for key in model))
    for _ in range(n):
        s, a = states[rng.integers(len(states))], rng.integers(len(Q[0]))
        if (s, a) in model:
            r, t, end = model[s, a]
        else:
            r, t, end = 0, s, False
        update_q_table(Q, s, a, r + kappa * np.sqrt(waited[s][a]), t, end, eta, gamma)
""",
    """
def plan_with_bonus(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    imagined, bonus = {}, (kappa * waited**0.5).tolist()
    for s in {s for s, _ in model}:
        for a in range(q_table.shape[1]):
            r, t, end = model.get((s, a), (0, s, False))
            imagined[s, a] = (r + bonus[s][a], t, end)
    plan_from_model(q_table, imagined, planning_steps, eta, gamma, rng)
""",
    """
def plan_with_bonus(Q, model, waited, kappa, n, eta, gamma, rng):
    import math
    states = np.unique([s for s, _ in model])
    for cell in rng.integers(len(states) * Q.shape[1], size=n):
        s, a = states[cell // Q.shape[1]], cell % Q.shape[1]
        r, t, end = model.get((s, a)) or (0, s, False)
        target = r + kappa * math.sqrt(waited[s, a]) + gamma * max(Q[t]) * (not end)
        Q[s, a] = (1 - eta) * Q[s, a] + eta * target
    return Q
""",
]

RIGHT["train_courier"] = [
    # Dyna-Q, with a helper outside the function, and whole episodes.
    """
def row_of(observation):
    return observation[0] * 8 + observation[1] * 2 + observation[2]

def train_courier(env, steps, rng):
    agent, taken = DynaQ((32, 4), 2, rng, eta=0.5), 0
    while taken < steps:
        state, done = row_of(env.reset()[0]), False
        while not done:
            action = agent.act(state)
            observation, reward, terminated, truncated, _ = env.step(action)
            agent.learn(state, action, reward, row_of(observation), terminated)
            state, done, taken = row_of(observation), terminated or truncated, taken + 1
    agent.epsilon = 0
    return lambda observation: agent.act(row_of(observation))
""",
    # SARSA with a dictionary and a small learning rate.
    """
def train_courier(env, steps, rng):
    from collections import defaultdict
    Q = defaultdict(lambda: [0.0] * 4)
    greedy = lambda o: Q[o].index(max(Q[o]))
    choose = lambda o: env.action_space.sample() if rng.random() < 0.1 else greedy(o)
    o, _ = env.reset(seed=1)
    a = choose(o)
    for _ in range(steps):
        after, r, terminated, truncated, _ = env.step(a)
        b = choose(after)
        Q[o][a] += 0.1 * (r + 0.95 * Q[after][b] * (not terminated) - Q[o][a])
        o, a = after, b
        if terminated or truncated:
            o, _ = env.reset()
            a = choose(o)
    return greedy
""",
    # Wander at random, and then plan in the model.
    """
def train_courier(env, steps, rng):
    model, (o, _) = {}, env.reset()
    for a in rng.integers(4, size=steps).tolist():
        after, r, terminated, truncated, _ = env.step(a)
        model[o + (a,)] = r, after, terminated
        o = env.reset()[0] if terminated or truncated else after
    Q = np.full((*env.observation_space.nvec, env.action_space.n), -99.0)
    for sweep in range(25):
        for cell, (r, after, end) in model.items():
            Q[cell] = r if end else r + max(Q[after])
    return lambda o: float(Q[o].argmax())
""",
    # The recipe's own pieces and settings, in a class.
    """
class Courier:
    def __init__(self, rng):
        self.table = make_q_table(32, 4, rng)

    def row(self, o):
        return state_index(o, (4, 4, 2))

    def __call__(self, o):
        return self.table[self.row(o)].argmax()

def train_courier(env, steps, rng):
    me, episode, left = Courier(rng), 0, steps
    s = me.row(env.reset()[0])
    while left:
        a = decide_action(me.table[s], epsilon_at(episode, 0.5), rng)
        o, r, terminated, truncated, _ = env.step(a)
        t, left = me.row(o), left - 1
        update_q_table(me.table, s, a, r, t, terminated, 0.5, 0.99)
        s = t
        if terminated or truncated:
            s, episode = me.row(env.reset()[0]), episode + 1
    return me
""",
]

spoil(
    "random_argmax",
    RIGHT["random_argmax"][0],
    {
        "any action": (" if v == max(values)", ""),
        "the global generator": ("rng.choice", "np.random.choice"),
        "the worst": ("max(values)]", "min(values)]"),
    },
)
spoil(
    "plan_from_model",
    RIGHT["plan_from_model"][0],
    {
        "one step short": ("range(n)", "range(n - 1)"),
        "the global generator": ("rng.integers", "np.random.randint"),
        "the same action next": ("Q[t].max()", "Q[t, a]"),
        "newest left out": ("integers(len(model))", "integers(max(1, len(model) - 1))"),
    },
)
spoil(
    "DynaQ",
    RIGHT["DynaQ"][0],
    {
        "four actions": ("self.q_table.shape[1]", "4"),
        "a fixed epsilon": (">= self.epsilon", ">= 0.1"),
        "a model of one step": (
            "self.model[(s, a)] = [r, t, end]",
            "self.model = {(s, a): [r, t, end]}",
        ),
        "a fixed number of steps": ("range(self.planning_steps)", "range(5)"),
    },
)
spoil(
    "plan_with_bonus",
    RIGHT["plan_with_bonus"][0],
    {
        "bonus stored in the model": (
            "        update_q_table",
            "        model[s, a] = r + kappa, t, end\n        update_q_table",
        ),
        "untried actions lead to state 0": ("0, s, False", "0, 0, False"),
        "bonus subtracted": ("r + kappa", "r - kappa"),
    },
)
spoil(
    "train_courier",
    RIGHT["train_courier"][1],
    {
        "no future": ("0.95 *", "0 *"),
        "the worst action": ("max(Q[o])", "min(Q[o])"),
        "never moves on": ("o, a = after, b", "a = b"),
        "nothing returned": ("return greedy", "print(Q)"),
    },
)
