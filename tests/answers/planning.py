"""Answers to lesson 11 in many styles, and some wrong ones. A model wrote them all."""

from tests.answers.wrong import spoil

RIGHT: dict[str, list[str]] = {}

RIGHT["slippery_corridor"] = [
    """
def slippery_corridor(length, slip):
    model = [[[], []] for _ in range(length + 1)]
    for s in range(length):
        for a in (0, 1):
            for move, p in ((1, slip if a == 0 else 1 - slip), (-1, 1 - slip if a == 0 else slip)):
                if p > 0:
                    t = max(0, s + move)
                    model[s][a].append([p, t, 1 if t == length else 0, t == length])
    for a in (0, 1):
        model[length][a].append([1, length, 0, True])
    return model
""",
    """
def slippery_corridor(n, slip):
    def go(s, d, p):
        t = np.clip(s + d, 0, n)
        return p, t, t == n, t == n
    inside = tuple(tuple((go(s, d, 1 - slip), go(s, -d, slip)) for d in (-1, 1)) for s in range(n))
    return inside + ((((1, n, 0, True),),) * 2,)
""",
    """
def slippery_corridor(length, slip):
    mdp = []
    for state in range(length + 1):
        if state == length:
            mdp.append([[(0.5, state, 0, True), (0.5, state, 0, True)], [(1, state, 0, True)]])
            continue
        back = (state - 1 if state else 0, 0.0, False)
        on = (length, 1.0, True) if state == length - 1 else (state + 1, 0.0, False)
        mdp.append([[(slip,) + on, (1 - slip,) + back], [(slip,) + back, (1 - slip,) + on]])
    return mdp
""",
]

RIGHT["action_values"] = [
    """
def action_values(mdp, state, values, gamma):
    return [sum(p * (r if e else r + gamma * values[t]) for p, t, r, e in o) for o in mdp[state]]
""",
    """
def action_values(mdp, state, values, gamma):
    result = []
    for a in range(len(mdp[0])):
        p, t, r, end = np.array(mdp[state][a], dtype=float).T
        result.append(p @ r + gamma * (p * (1 - end)) @ np.asarray(values)[t.astype(int)])
    return np.array(result)
""",
    """
def action_values(mdp, s, V, gamma):
    row = ()
    for outcomes in mdp[s]:
        targets = [o[2] + (0 if o[3] else gamma * V[o[1]]) for o in outcomes]
        row += (np.average(targets, weights=[o[0] for o in outcomes]),)
    return row
""",
]

RIGHT["evaluate_policy"] = [
    """
def evaluate_policy(mdp, policy, gamma):
    values, change = [0] * len(mdp), 1
    while change >= 1e-8:
        new = []
        for s, _ in enumerate(mdp):
            new.append(sum(p * q for p, q in zip(policy[s], action_values(mdp, s, values, gamma))))
        change = max(abs(a - b) for a, b in zip(new, values))
        values = new
    return values
""",
    """
def evaluate_policy(mdp, policy, gamma):
    n = len(mdp)
    A, b = np.eye(n), np.zeros(n)
    for s in range(n):
        for a, outcomes in enumerate(mdp[s]):
            for p, t, r, end in outcomes:
                b[s] += policy[s][a] * p * r
                A[s, t] -= 0 if end else gamma * policy[s][a] * p
    return np.linalg.solve(A, b)
""",
    """
def evaluate_policy(mdp, policy, gamma):
    V = np.zeros(len(mdp))
    for sweep in range(100_000):
        delta = 0
        for s in reversed(range(len(mdp))):
            old, V[s] = V[s], (policy[s] * np.array(action_values(mdp, s, V, gamma))).sum()
            delta = max(delta, abs(old - V[s]))
        if delta < 1e-7:
            break
    return V
""",
]

RIGHT["improve_policy"] = [
    """
def improve_policy(mdp, values, gamma):
    Q = np.array([action_values(mdp, s, values, gamma) for s in range(len(mdp))])
    best = np.isclose(Q, Q.max(axis=1, keepdims=True))
    return best / best.sum(axis=1, keepdims=True)
""",
    """
def improve_policy(mdp, values, gamma):
    table = []
    for s in range(len(mdp)):
        row = list(action_values(mdp, s, values, gamma))
        last_best = max(range(len(row)), key=lambda a: (row[a], a))
        table.append([int(a == last_best) for a in range(len(row))])
    return table
""",
    """
def improve_policy(mdp, values, gamma):
    best = [np.argmax(action_values(mdp, s, values, gamma)) for s in range(len(mdp))]
    return np.array(best)[:, None] == np.arange(len(mdp[0]))
""",
]

RIGHT["policy_iteration"] = [
    """
def policy_iteration(mdp, policy, gamma):
    history, old = [policy.copy()], None
    while True:
        new = np.array(evaluate_policy(mdp, history[-1], gamma))
        if old is not None and not (new > old + 1e-6).any():
            return history
        history.append(improve_policy(mdp, new, gamma))
        old = new
""",
    """
def policy_iteration(mdp, policy, gamma):
    values = evaluate_policy(mdp, policy, gamma)
    better = improve_policy(mdp, values, gamma)
    if all(b - a < 1e-6 for a, b in zip(values, evaluate_policy(mdp, better, gamma))):
        return [policy]
    return [policy] + policy_iteration(mdp, better, gamma)
""",
    """
def policy_iteration(mdp, policy, gamma):
    found = [np.array(policy).tolist()]
    while len(found) < 2 or found[-1] != found[-2]:
        values = evaluate_policy(mdp, np.array(found[-1]), gamma)
        Q = np.array([action_values(mdp, s, values, gamma) for s in range(len(mdp))])
        best = Q > Q.max(axis=1, keepdims=True) - 1e-6
        found.append((best / best.sum(axis=1, keepdims=True)).tolist())
    return tuple(found)
""",
]

RIGHT["value_iteration"] = [
    """
def value_iteration(mdp, gamma):
    V = [0.0 for _ in mdp]
    while True:
        new = [max(action_values(mdp, s, V, gamma)) for s in range(len(mdp))]
        if np.allclose(new, V, rtol=0, atol=1e-8):
            return new
        V = new
""",
    """
def value_iteration(mdp, gamma):
    V, moving = np.zeros(len(mdp)), True
    while moving:
        moving = False
        for s in range(len(mdp) - 1, -1, -1):
            best = -np.inf
            for outcomes in mdp[s]:
                best = max(best, sum(p * (r + gamma * V[t] * (1 - d)) for p, t, r, d in outcomes))
            moving |= abs(best - V[s]) >= 1e-8
            V[s] = best
    return V
""",
    """
def value_iteration(mdp, gamma):
    Q = np.zeros((len(mdp), len(mdp[0])))
    while True:
        old, V = Q, Q.max(axis=1)
        Q = np.array([action_values(mdp, s, V, gamma) for s in range(len(mdp))])
        if abs(Q - old).max() < 1e-8:
            return Q.max(axis=1)
""",
]

RIGHT["learn_from_steps"] = [
    """
def learn_from_steps(steps, shape, gamma, eta, decay):
    Q, seen = [[0.0] * shape[1] for _ in range(shape[0])], {}
    for s, a, r, t, end in steps:
        n = seen[s, a] = seen.get((s, a), 0) + 1
        Q[s][a] += eta * n**-decay * (r + (0 if end else gamma * max(Q[t])) - Q[s][a])
    return Q
""",
    """
def learn_from_steps(steps, shape, gamma, eta, decay):
    table, n = np.zeros(shape), np.ones(shape, dtype=int)
    for step in steps:
        update_q_table(table, *step, eta=eta / pow(n[step[:2]], decay), gamma=gamma)
        n[step[:2]] += 1
    return table
""",
    """
def learn_from_steps(steps, shape, gamma, eta, decay):
    from collections import Counter
    Q, counts = np.zeros(shape, dtype=np.float32), Counter()
    for s, a, r, t, end in steps:
        counts[s, a] += 1
        rate = eta / counts[s, a] ** decay
        Q[s, a] = (1 - rate) * Q[s, a] + rate * td_target(r, Q[t], gamma, end)
    return Q
""",
]


spoil(
    "slippery_corridor",
    RIGHT["slippery_corridor"][0],
    {
        "states as floats": ("[p, t,", "[p, float(t),"),
        "a dictionary": ("return model", "return dict(enumerate(model))"),
        "one list shared by all states": (
            "[[[], []] for _ in range(length + 1)]",
            "[[[], []]] * (length + 1)",
        ),
        "exit one state early": ("0, t == length", "0, t == length - 1"),
    },
)
spoil(
    "action_values",
    RIGHT["action_values"][0],
    {"flag reversed": ("if e ", "if not e "), "always state 0": ("mdp[state]", "mdp[0]")},
)
spoil(
    "evaluate_policy",
    RIGHT["evaluate_policy"][0],
    {
        "new values never stored": ("        values = new\n", ""),
        "loose threshold": ("1e-8", "1e-2"),
        "no absolute value": ("abs(a - b)", "a - b"),
    },
)
spoil(
    "improve_policy",
    RIGHT["improve_policy"][0],
    {
        "by columns": ("max(axis=1", "max(axis=0"),
        "fixed discount": ("values, gamma) for", "values, 0.9) for"),
    },
)
spoil(
    "policy_iteration",
    RIGHT["policy_iteration"][0],
    {
        "always the first policy": ("history[-1]", "policy"),
        "skips the rounds between": ("return history", "return [policy, history[-1]]"),
    },
)
spoil(
    "value_iteration",
    RIGHT["value_iteration"][1],
    {"best starts at 0": ("-np.inf", "0"), "last state decides": ("moving |=", "moving =")},
)
spoil(
    "learn_from_steps",
    RIGHT["learn_from_steps"][0],
    {"rate grows": ("n**-decay", "n**decay"), "backwards": ("in steps:", "in steps[::-1]:")},
)
