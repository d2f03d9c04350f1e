"""Answers that break their contract, by exercise id and label. Every one must fail its check.

The answers are synthetic: a model wrote them from the lesson texts, without seeing the checks.
Each is a sound answer (in `SOUND`, so that tests can confirm it) with one fault edited in.
"""

SOUND: dict[str, str] = {}
WRONG: dict[str, dict[str, str]] = {}


def spoil(exercise: str, sound: str, faults: dict[str, tuple[str, ...]]) -> None:
    """Record a wrong answer per fault. A fault lists old and new text, in turns."""
    SOUND[exercise] = sound
    WRONG[exercise] = {}
    for label, edits in faults.items():
        text = sound
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert text.count(old) == 1, (exercise, label, old)
            text = text.replace(old, new)
        WRONG[exercise][label] = text


spoil(
    "lean_policy",
    """
def lean_policy(o):
    return 1 if o[2] > 0 else 0
""",
    {
        "angular velocity": ("o[2]", "o[3]"),
        "zero goes right": (">", ">="),
        "reversed": (">", "<"),
        "minus one for left": ("else 0", "else -1"),
        "dead zone": ("> 0", "> 0.001"),
        "looks ahead": ("o[2]", "o[2] + 0.02 * o[3]"),
        "prints": ("return 1 if o[2] > 0 else 0", "print(1 if o[2] > 0 else 0)"),
    },
)

spoil(
    "run_episode",
    """
def run_episode(env, policy, seed):
    o, _ = env.reset(seed=seed)
    n, fell, late = 0, False, False
    while not (fell or late):
        o, r, fell, late, _ = env.step(policy(o))
        n += 1
    return n
""",
    {
        "four values": ("r, fell, late, _", "r, fell, _"),
        "truncation ignored": ("(fell or late)", "fell"),
        "flags share a name": ("r, fell, late", "r, fell, fell"),
        "never advances": ("o, r,", "o2, r,"),
        "reset pair kept": ("o, _ = env", "o = env"),
        "own limit": ("(fell or late)", "(fell or late) and n < 500"),
        "sums rewards": ("n += 1", "n += r"),
        "seed zero dropped": ("seed=seed", "seed=seed or None"),
    },
)

spoil(
    "bins",
    """
def bins(low, high, num):
    w = (high - low) / num
    return np.linspace(low, high, num + 1)[1:-1]
""",
    {
        "num points": ("num + 1", "num"),
        "ends kept": ("[1:-1]", ""),
        "float arange": ("linspace(low, high, num + 1)[1:-1]", "arange(low + w, high, w)"),
        "float arange sliced": ("linspace(low, high, num + 1)[1:-1]", "arange(low, high, w)[1:]"),
        "low forgotten": ("linspace(low, high, num + 1)[1:-1]", "arange(1, num) * w"),
        "rounded": ("[1:-1]", "[1:-1].round(4)"),
        "assumes symmetry": ("linspace(low,", "linspace(-high,"),
        "one bin gets an edge": ("num + 1", "max(num, 2) + 1"),
    },
)

spoil(
    "digitize",
    """
def digitize(o, edges):
    return [np.digitize(o[i], edges[i]) for i in range(len(o))]
""",
    {
        "one variable pasted": ("o[i]", "o[0]"),
        "minus one": ("edges[i])", "edges[i]) - 1"),
        "velocities dropped": ("range(len(o))", "range(0, len(o), 2)"),
        "edge goes down": ("edges[i])", "edges[i], right=True)"),
        "four variables": ("len(o)", "4"),
        "skips no edges": ("len(o))", "len(o)) if len(edges[i])"),
        "nudged": ("o[i]", "o[i] + 1e-6"),
        "top bin clipped": ("edges[i])", "edges[i][:-1])"),
    },
)

spoil(
    "state_index",
    """
def state_index(digits, sizes):
    return sum(d * math.prod(sizes[:i]) for i, d in enumerate(digits))
""",
    {
        "summed": (" * math.prod(sizes[:i])", ""),
        "base four": ("math.prod(sizes[:i])", "4**i"),
        "own size": ("math.prod(sizes[:i])", "sizes[i] ** i"),
        "reversed": ("[:i]", "[i + 1 :]"),
        "previous size only": ("[:i]", "[max(i - 1, 0) : i]"),
        "looks the digit up": ("[:i]", "[: list(digits).index(d)]"),
        "first four only": ("(digits))", "(digits[:4]))"),
    },
)

spoil(
    "discounted_return",
    """
def discounted_return(rewards, gamma):
    total = 0
    for t, r in enumerate(rewards):
        total += gamma**t * r
    return total
""",
    {
        "first discounted": ("(rewards)", "(rewards, 1)"),
        "backwards": ("+= gamma**t * r", "= r + gamma * total"),
        "gamma times t": ("gamma**t", "gamma*t"),
        "returns in the loop": ("    return", "        return"),
        "reverses the list": ("total = 0", "total = 0; rewards.reverse()", "s):", "s[::-1]):"),
        "looks the reward up": ("**t", "**rewards.index(r)"),
        "gamma zero replaced": ("gamma**", "(gamma or 0.99)**"),
        "skips zeros": ("(rewards)", "(filter(None, rewards))"),
    },
)

spoil(
    "make_q_table",
    """
def make_q_table(rows, columns, rng):
    return rng.random((rows, columns))
""",
    {
        "transposed": ("columns))", "columns)).T"),
        "row short": ("((rows", "((rows - 1"),
        "zeros": ("rng.random", "np.zeros"),
        "global source": ("rng.random", "np.random.random"),
        "own fixed seed": ("rng.random", "np.random.default_rng(0).random"),
        "columns equal": ("columns))", "1)).repeat(columns, 1)"),
        "rounded": ("columns))", "columns)).round(2) % 1"),
        "product of draws": ("columns))", "columns)) * rng.random()"),
    },
)

spoil(
    "td_target",
    """
def td_target(r, row, gamma, terminated):
    return r if terminated else r + gamma * max(row)
""",
    {
        "argmax": ("max(", "np.argmax("),
        "plus for times": ("gamma *", "gamma +"),
        "future after a fall": ("r if terminated else ", ""),
        "two actions": ("max(row)", "max(row[0], row[1])"),
        "bracket": ("r + gamma * max(row)", "gamma * (r + max(row))"),
        "max from zero": ("max(row)", "max(0, *row)"),
        "fall is minus one": ("r if", "-1 if"),
        "zeroes the row": ("return", "row *= not terminated; return"),
    },
)

spoil(
    "update_q_table",
    """
def update_q_table(q, s, a, r, s2, end, eta, gamma):
    target = r if end else r + gamma * max(q[s2])
    q[s, a] += eta * (target - q[s, a])
""",
    {
        "argmax": ("max(", "np.argmax("),
        "same action": ("max(q[s2])", "q[s2, a]"),
        "current state": ("q[s2]", "q[s]"),
        "bracket": ("(target - q[s, a])", "target - q[s, a]"),
        "no learning rate": ("eta * ", ""),
        "whole row": ("q[s, a] +=", "q[s] +="),
        "future after a fall": ("r if end else ", ""),
        "global eta": ("\ndef", "\nETA = 0.5\ndef", "eta *", "ETA *"),
        "blend swapped": ("eta *", "(1 - eta) *"),
        "old value dropped": ("+=", "="),
        "works on a copy": ("    target =", "    q = q.copy()\n    target ="),
        "error clipped": ("(target - q[s, a])", "np.clip(target - q[s, a], -10, 10)"),
        "skips a self loop": ("eta *", "(s != s2) * eta *"),
        "fall overwrites": ("eta *", "(1 if end else eta) *"),
        "scales before reading": (
            *("    target =", "    q[s, a] *= 1 - eta\n    target ="),
            *("(target - q[s, a])", "target"),
        ),
        "zeroes the last row": ("    target =", "    q[s2] *= not end\n    target ="),
    },
)

spoil(
    "epsilon_at",
    """
def epsilon_at(episode, start):
    return start / (episode + 1)
""",
    {
        "plus one outside": ("(episode + 1)", "episode + 1"),
        "plus one after the reciprocal": ("/ (episode + 1)", "* (1 / max(episode, 1) + 1)"),
        "never decays": (" / (episode + 1)", ""),
        "halves": ("(episode + 1)", "2**episode"),
        "start fixed": ("start /", "0.5 /"),
        "floor": ("start / (episode + 1)", "max(start / (episode + 1), min(start, 1e-4))"),
        "rounded": ("start / (episode + 1)", "round(start / (episode + 1), 6)"),
        "counts calls": ("\ndef", "\nn = iter(range(1, 10**9))\ndef", "(episode + 1)", "next(n)"),
    },
)

spoil(
    "decide_action",
    """
def decide_action(v, epsilon, rng):
    if rng.random() < epsilon:
        return rng.integers(0, len(v))
    return np.argmax(v)
""",
    {
        "reversed": ("<", ">"),
        "never explores": ("rng.random() < epsilon", "False"),
        "always explores": ("rng.random()", "rng.integers(0, 1)"),
        "upper bound": ("len(v)", "len(v) - 1"),
        "normal draw": ("rng.random", "rng.normal"),
        "position among ties": ("np.argmax(v)", "rng.integers((v == v.max()).sum())"),
        "argmax from zero": ("np.argmax(v)", "np.argmax(v) if max(v) > 0 else 0"),
        "global coin": ("rng.random", "np.random.random"),
        "global pick": ("rng.integers", "np.random.randint"),
        "global tie-break": ("np.argmax(v)", "np.random.choice(np.flatnonzero(v == v.max()))"),
        "explores the others": (
            "rng.integers(0, len(v))",
            "(np.argmax(v) + rng.integers(1, max(len(v), 2))) % len(v)",
        ),
        "explores by value": ("rng.integers(0, len(v))", "list(v).index(rng.choice(v))"),
        "whole percents": ("rng.random() < epsilon", "rng.integers(100) < int(100 * epsilon)"),
        "epsilon floor": ("< epsilon", "< max(epsilon, 0.01)"),
        "noisy tie-break": ("argmax(v)", "argmax(v + 1e-3 * rng.random(len(v)))"),
        "rounded pick": ("rng.integers(0, len(v))", "round(rng.random() * (len(v) - 1))"),
        "returns the value": ("np.argmax", "np.max"),
    },
)

spoil(
    "Brain",
    """
class Brain:
    def __init__(self, recipe, num_actions, rng):
        self.r, self.rng = recipe, rng
        self.edges = [bins(lo, hi, n) for (lo, hi), n in zip(recipe.ranges, recipe.num_bins)]
        self.q_table = make_q_table(math.prod(recipe.num_bins), num_actions, rng)
    def digitize_state(self, o):
        return state_index(digitize(o, self.edges), self.r.num_bins)
    def update_q_table(self, o, a, r, o2, end):
        s, s2 = self.digitize_state(o), self.digitize_state(o2)
        update_q_table(self.q_table, s, a, r, s2, end, self.r.eta, self.r.gamma)
    def decide_action(self, o, episode):
        epsilon = epsilon_at(episode, self.r.epsilon_start)
        return decide_action(self.q_table[self.digitize_state(o)], epsilon, self.rng)
""",
    {
        "two actions": ("), num_actions,", "), 2,"),
        "sizes summed": ("math.prod", "sum"),
        "default ranges": ("recipe.ranges", "Recipe().ranges"),
        "two variables swapped": ("digitize(o,", "digitize([o[1], o[0], *o[2:]],"),
        "future from current": ("digitize_state(o2)", "digitize_state(o)"),
        "rates swapped": ("self.r.eta, self.r.gamma", "self.r.gamma, self.r.eta"),
        "future after a fall": ("s2, end,", "s2, False,"),
        "never decays": ("epsilon_at(episode,", "epsilon_at(0,"),
        "epsilon arguments swapped": (
            "episode, self.r.epsilon_start",
            "self.r.epsilon_start, episode",
        ),
        "decays by step": (
            *("self.r, self.rng = recipe, rng", "self.r, self.rng, self.t = recipe, rng, -1"),
            *("epsilon = epsilon_at(episode", "self.t += 1; epsilon = epsilon_at(self.t"),
        ),
        "fresh generator": ("epsilon, self.rng", "epsilon, np.random.default_rng()"),
        "own fixed seed": ("= recipe, rng", "= recipe, np.random.default_rng(0)"),
        "table set to None": ("  update_q_table(", "  self.q_table = update_q_table("),
        "calls itself": ("return decide_action", "return self.decide_action"),
        "edges shared by all brains": (
            *("class Brain:", "class Brain:\n    edges = []"),
            *("self.edges = [", "self.edges += ["),
        ),
        "remembers the last state": (
            *("s, s2 = self.digitize_state(o),", "s, s2 = vars(self).get('s', 0),"),
            *("epsilon = e", "self.s = self.digitize_state(o); epsilon = e"),
        ),
        "episode off by one": ("epsilon_at(episode", "epsilon_at(episode + 1"),
        "stops exploring late": ("epsilon, self.rng", "epsilon * (episode < 100), self.rng"),
        "skips zero rewards": ("  update_q_table(", "  r and update_q_table("),
    },
)

spoil(
    "Agent",
    """
class Agent:
    def __init__(self, recipe, n, rng):
        self.brain = Brain(recipe, n, rng)
    def update_q_function(self, o, a, r, o2, end):
        self.brain.update_q_table(o, a, r, o2, end)
    def get_action(self, o, episode):
        return self.brain.decide_action(o, episode)
""",
    {
        "no return": ("return ", ""),
        "class not called": ("Brain(recipe, n, rng)", "Brain"),
        "no self": ("self.brain =", "brain ="),
        "observations swapped": ("table(o, a, r, o2", "table(o2, a, r, o"),
        "default recipe": ("Brain(recipe", "Brain(Recipe()"),
        "own generator": ("Brain(recipe, n, rng", "Brain(recipe, n, np.random.default_rng(0)"),
        "brain shared by all": ("self.brain =", "Agent.brain ="),
        "reward made whole": ("table(o, a, r", "table(o, a, int(r)"),
    },
)

spoil(
    "shape_reward",
    """
def shape_reward(steps, done, goal):
    if not done:
        return 0
    return 1 if steps >= goal else -1
""",
    {
        "every ending punished": ("1 if steps >= goal else ", ""),
        "off by one": (">=", ">"),
        "limit punished": (">= goal", ">= goal and steps < 200"),
        "fixed threshold": (">= goal", ">= 195"),
        "pays before the end": ("not done", "not done and steps < goal"),
        "exactly the goal": (">=", "=="),
        "None meanwhile": ("return 0", "return"),
        "fall is free": ("else -1", "else 0"),
    },
)

spoil(
    "update_streak",
    """
def update_streak(streak, steps, goal):
    return streak + 1 if steps >= goal else 0
""",
    {
        "never reset": ("else 0", "else streak"),
        "off by one": (">=", ">"),
        "fixed threshold": (">= goal", ">= 195"),
        "counts down": ("else 0", "else max(streak - 1, 0)"),
        "capped at ten": ("streak + 1", "min(streak + 1, 10)"),
        "wraps after ten": ("streak + 1", "streak % 10 + 1"),
    },
)

spoil(
    "Environment",
    """
class Environment:
    def __init__(self, recipe, seed):
        self.recipe, self.seed = recipe, seed
        self.env = gym.make("CartPole-v1", max_episode_steps=recipe.max_steps)
        self.agent = apply_options(Agent(recipe, 2, np.random.default_rng(seed)), recipe)
    def train_episode(self, episode):
        o, _ = self.env.reset(seed=self.seed if episode == 0 else None)
        n, done = 0, False
        while not done:
            a = self.agent.get_action(o, episode)
            o2, paid, fell, late, _ = self.env.step(a)
            n, done = n + 1, fell or late
            r = shape_reward(n, done, self.recipe.success_steps)
            self.agent.update_q_function(o, a, r, o2, fell)
            o = o2
        return n
    def run(self):
        lengths, streak = [], 0
        for e in range(self.recipe.max_episodes):
            lengths.append(self.train_episode(e))
            streak = update_streak(streak, lengths[-1], self.recipe.success_steps)
            if streak >= self.recipe.streak_goal:
                break
        return Result(lengths, streak >= self.recipe.streak_goal)
""",
    {
        "four values": ("fell, late, _", "fell, late"),
        "truncation ignored": ("fell or late", "fell"),
        "flags share a name": ("fell, late, _", "fell, fell, _", "fell or late", "fell"),
        "no break": ("while not done", "while n < self.recipe.max_steps"),
        "never advances": ("o = o2", "pass"),
        "advances early": ("function(o,", "function(o2,"),
        "two updates": ("o = o2", "self.agent.update_q_function(o, a, r, o2, fell); o = o2"),
        "same seed": (" if episode == 0 else None", ""),
        "step as episode": ("get_action(o, episode", "get_action(o, n"),
        "streak never reset": ("streak = update_streak(streak,", "streak += update_streak(0,"),
        "streak never tested": ("break", "pass"),
        "last reward unlearned": ("self.agent.update_q", "if not done: self.agent.update_q"),
        "done for terminated": ("o2, fell)", "o2, done)"),
        "paid only on a fall": ("shape_reward(n, done", "shape_reward(n, fell"),
        "reward a step behind": ("shape_reward(n,", "shape_reward(n - 1,"),
        "gymnasium's reward": ("a, r, o2", "a, paid, o2"),
        "reset pair kept": ("o, _ = self", "o = self"),
        "seed zero dropped": ("if episode == 0", "if episode == 0 and self.seed"),
        "fall at the limit": ("o2, fell)", "o2, fell and not late)"),
        "solved on the last episode": (
            "lengths, streak >= self.recipe.streak_goal",
            "lengths, len(lengths) < self.recipe.max_episodes",
        ),
        "streak needs the limit": ("-1], self.recipe.success_steps", "-1], self.recipe.max_steps"),
        "asks twice": ("step(a)", "step(self.agent.get_action(o, episode))"),
        "episodes from one": ("train_episode(e)", "train_episode(e + 1)"),
        "plays twice": ("lengths[-1]", "self.train_episode(e)"),
        "plain tuple": ("Result(", "("),
        "lengths shared by all": (
            *("class Environment:", "class Environment:\n    lengths = []"),
            *("streak = [], 0", "streak = self.lengths, 0"),
        ),
        "time limit not set": (", max_episode_steps=recipe.max_steps", ""),
        "agent unseeded": ("default_rng(seed)", "default_rng()"),
    },
)

spoil(
    "moving_average",
    """
def moving_average(xs, w):
    return [sum(xs[i : i + w]) / w for i in range(len(xs) - w + 1)]
""",
    {
        "unfilled at the end": (" - w + 1", ""),
        "unfilled at the start": (" - w + 1", "", "i : i + w", "max(0, i - w + 1) : i + 1"),
        "one short": (" + 1)", ")"),
        "floor division": ("/ w", "// w"),
        "blocks": (" + 1)", " + 1)[::w]"),
        "median": ("sum(xs[i : i + w]) / w", "np.median(xs[i : i + w])"),
        "keeps the input type": ("return [", "return np.array([", "1)]", "1)], type(xs[0]))"),
    },
)

spoil(
    "evaluate",
    """
def evaluate(brain, env, seeds):
    lengths = []
    for seed in seeds:
        o, n, done = env.reset(seed=seed)[0], 0, False
        while not done:
            row = brain.q_table[brain.digitize_state(o)]
            a = np.argmax(row)
            o2, r, fell, late, _ = env.step(a)
            o, n, done = o2, n + 1, fell or late
        lengths.append(n)
    return np.mean(lengths)
""",
    {
        "explores": ("np.argmax(row)", "brain.decide_action(o, 0)"),
        "explores a little": ("np.argmax(row)", "brain.decide_action(o, 10**6)"),
        "own exploring": ("np.argmax(row)", "decide_action(row, 0.05, np.random.default_rng())"),
        "learns": ("step(a)", "step(a); brain.update_q_table(o, a, r, o2, fell)"),
        "one short": ("append(n)", "append(n - 1)"),
        "truncation ignored": ("fell or late", "fell"),
        "median": ("np.mean", "np.median"),
        "positions as seeds": ("in seeds", "in range(len(seeds))"),
        "seeds sorted": ("in seeds", "in sorted(seeds)"),
        "repeated seeds dropped": ("in seeds", "in dict.fromkeys(seeds)"),
        "two actions": ("np.argmax(row)", "int(row[1] > row[0])"),
        "sums rewards": ("n + 1", "n + r"),
        "mean rounded": ("np.mean(lengths)", "round(np.mean(lengths), 2)"),
        "capped at 200": ("not done", "not done and n < 200"),
        "own task": ("lengths = []", "lengths, env = [], gym.make('CartPole-v1')"),
        "largest magnitude": ("argmax(row)", "argmax(abs(row))"),
    },
)

spoil(
    "median_interval",
    """
def median_interval(values):
    n, xs = len(values), sorted(values)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return xs[k - 1], xs[-k]
""",
    {
        "unsorted": ("sorted(values)", "values"),
        "sorts in place": ("sorted(values)", "values.sort() or values"),
        "low off by one": ("k - 1", "k"),
        "high off by one": ("-k]", "-k - 1]"),
        "rounded": ("math.floor", "round"),
        "half floored": ("n / 2", "n // 2"),
        "no 0.98": ("0.98 * ", ""),
        "duplicates dropped": ("sorted(values)", "sorted(set(values))"),
    },
)

spoil(
    "sarsa_target",
    """
def sarsa_target(r, row, a, gamma, end):
    return r if end else r + gamma * row[a]
""",
    {
        "max": ("row[a]", "max(row)"),
        "future after a fall": ("r if end else ", ""),
        "the action itself": ("row[a]", "a"),
        "zero after a fall": ("r if", "0 if"),
        "action zero is falsy": ("row[a]", "(row[a] if a else max(row))"),
        "two actions": ("row[a]", "row[min(a, 1)]"),
    },
)

spoil(
    "expected_sarsa_target",
    """
def expected_sarsa_target(r, row, e, gamma, end):
    return r if end else r + gamma * ((1 - e) * max(row) + e * np.mean(row))
""",
    {
        "sum for mean": ("np.mean", "sum"),
        "weights swapped": ("(1 - e) * max(row) + e", "e * max(row) + (1 - e)"),
        "bracket": ("((1 - e) * max(row) +", "(1 - e) * max(row) + ("),
        "future after a fall": ("r if end else ", ""),
        "two actions": ("np.mean(row)", "sum(row) / 2"),
        "ties counted twice": ("max(row)", "sum(row[row == max(row)])"),
        "divided twice": ("np.mean(row)", "np.mean(row) / len(row)"),
    },
)

spoil(
    "double_q_target",
    """
def double_q_target(r, chooser, scorer, gamma, end):
    return r if end else r + gamma * scorer[np.argmax(chooser)]
""",
    {
        "roles swapped": ("scorer[np.argmax(chooser)]", "chooser[np.argmax(scorer)]"),
        "scorer alone": ("argmax(chooser)", "argmax(scorer)"),
        "max as an index": ("argmax", "max"),
        "future after a fall": ("r if end else ", ""),
        "both choose": ("argmax(chooser)", "argmax(chooser + scorer)"),
        "ties summed": ("[np.argmax(chooser)]", "[chooser == max(chooser)].sum()"),
        "argmax from zero": ("argmax(chooser)", "argmax(chooser.clip(0))"),
    },
)

spoil(
    "changed_rows",
    """
def changed_rows(before, after):
    return (before != after).any(axis=1).sum()
""",
    {
        "cells": (".any(axis=1)", ""),
        "all cells": ("any", "all"),
        "columns": ("axis=1", "axis=0"),
        "tolerance": ("before != after", "~np.isclose(before, after)"),
        "row sums": ("(before != after).any(axis=1)", "(before.sum(1) != after.sum(1))"),
        "rises only": ("!=", "<"),
        "two columns": ("after).any", "after)[:, :2].any"),
        "subtracts in place": ("return (before != after)", "after -= before; return after"),
    },
)

spoil(
    "my_diagnosis",
    """
my_diagnosis = {
    "A": "epsilon never decays",
    "B": "digits summed",
    "C": "gamma added, not multiplied",
    "D": "whole row written",
}
""",
    {
        "A reversed": ("epsilon never decays", "comparison reversed"),
        "C unpunished": ("gamma added, not multiplied", "fall never punished"),
        "B and D swapped": ('"B": "d', '"D": "d', '"D": "w', '"B": "w'),
        "D missing": ('"D": "whole row written",', ""),
        "hedged": ('"digits summed"', '["digits summed", "whole row written"]'),
        "name cut short": (", not multiplied", ""),
    },
)

spoil(
    "my_recipe",
    """my_recipe = Recipe(mirror=True)""",
    {
        "short streak": ("mirror=True", "streak_goal=3"),
        "easy success": ("mirror=True", "success_steps=100"),
        "long episodes": ("mirror=True", "max_steps=500"),
        "the book's threshold": ("Recipe(", "Recipe.book("),
        "a dictionary": ("Recipe", "dict"),
        "class not called": ("(mirror=True)", ""),
        "two variables": ("mirror=True", "num_bins=(2, 3), ranges=((-1, 1), (-1, 1))"),
    },
)
