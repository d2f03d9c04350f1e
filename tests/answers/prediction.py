"""Answers to lesson 12 in many styles, and some wrong ones. A model wrote them all."""

from tests.answers.wrong import spoil

RIGHT: dict[str, list[str]] = {}

RIGHT["all_returns"] = [
    """
def all_returns(rewards, gamma):
    steps = range(len(rewards))
    return [sum(r * gamma**k for k, r in enumerate(rewards[t:])) for t in steps]
""",
    """
def all_returns(rewards, gamma):
    G = np.zeros(len(rewards) + 1)
    for t in range(len(rewards) - 1, -1, -1):
        G[t] = rewards[t] + gamma * G[t + 1]
    return G[:-1]
""",
    """
def all_returns(rewards, gamma):
    from itertools import accumulate
    return tuple(accumulate(rewards[::-1], lambda later, r: r + gamma * later))[::-1]
""",
]

RIGHT["monte_carlo_update"] = [
    """
def monte_carlo_update(V, states, rewards, eta, gamma):
    G = 0
    for t in reversed(range(len(states))):
        G = gamma * G + rewards[t]
        V[states[t]] += eta * (G - V[states[t]])
""",
    """
def monte_carlo_update(values, states, rewards, eta, gamma):
    returns = all_returns(rewards, gamma)
    for t, s in enumerate(states):
        values[s] = (1 - eta) * values[s] + eta * returns[t]
    return values
""",
    """
def monte_carlo_update(values, states, rewards, eta, gamma):
    returns = np.array(all_returns(rewards, gamma))
    for s in set(states):
        for G in returns[np.array(states) == s]:
            values[s] -= eta * (values[s] - G)
""",
]

RIGHT["td_error"] = [
    """
def td_error(values, states, rewards, t, gamma):
    if t == len(states) - 1:
        return rewards[t] - values[states[t]]
    return rewards[t] + gamma * values[states[t + 1]] - values[states[t]]
""",
    """
def td_error(V, S, R, t, gamma):
    here, there = ([V[s] for s in S[t : t + 2]] + [0])[:2]
    return float(R[t] + gamma * there - here)
""",
    """
def td_error(values, states, rewards, t, gamma):
    delta = np.array(rewards[t] - values[states[t]])
    try:
        return delta + gamma * values[states[t + 1]]
    except IndexError:
        return delta
""",
]

RIGHT["td_zero_update"] = [
    """
def td_zero_update(V, states, rewards, eta, gamma):
    for s, r, after in zip(states, rewards, states[1:] + [None]):
        target = r if after is None else r + gamma * V[after]
        V[s] += eta * (target - V[s])
""",
    """
def td_zero_update(values, states, rewards, eta, gamma):
    t = 0
    while t < len(rewards):
        delta = td_error(values, states, rewards, t, gamma)
        values[states[t]] = values[states[t]] + delta * eta
        t += 1
    return values
""",
    """
def td_zero_update(values, states, rewards, eta, gamma):
    padded, path = np.append(values, 0), states + [-1]
    for t, r in enumerate(rewards):
        padded[path[t]] += eta * (r + gamma * padded[path[t + 1]] - padded[path[t]])
    values[:] = padded[:-1]
""",
]

RIGHT["n_step_return"] = [
    """
def n_step_return(values, states, rewards, t, n, gamma):
    G = values[states[t + n]] if t + n < len(states) else 0
    for r in reversed(rewards[t : t + n]):
        G = r + gamma * G
    return G
""",
    """
def n_step_return(values, states, rewards, t, n, gamma):
    terms = rewards[t : t + n] + [values[s] for s in states[t + n : t + n + 1]]
    return np.dot(terms, gamma ** np.arange(len(terms)))
""",
    """
def n_step_return(V, S, R, t, n, gamma):
    total, weight = 0, 1
    for _ in range(n):
        total += weight * R[t]
        weight, t = weight * gamma, t + 1
        if t == len(S):
            return total
    return total + weight * V[S[t]]
""",
]

RIGHT["td_lambda_update"] = [
    """
def td_lambda_update(values, states, rewards, eta, gamma, lam):
    z = {}
    for t, s in enumerate(states):
        delta = td_error(values, states, rewards, t, gamma)
        z[s] = z.get(s, 0) + 1
        for other in z:
            values[other] += eta * delta * z[other]
            z[other] *= lam * gamma
""",
    """
def td_lambda_update(V, states, rewards, eta, gamma, lam):
    z, one_hot = 0 * V, np.eye(len(V))
    for t in range(len(states)):
        after = V[states[t + 1]] if t + 1 < len(states) else 0
        z = gamma * lam * z + one_hot[states[t]]
        V[:] = V + eta * (rewards[t] + gamma * after - V[states[t]]) * z
    return V
""",
    """
def td_lambda_update(values, states, rewards, eta, gamma, lam):
    shares = np.zeros_like(values)
    for t, s in enumerate(states):
        shares[s] += eta
        np.add(values, shares * td_error(values, states, rewards, t, gamma), out=values)
        shares = shares * gamma * lam
""",
]

spoil(
    "all_returns",
    RIGHT["all_returns"][1],
    {
        "first step missed": ("- 1, -1, -1", "- 1, 0, -1"),
        "a zero left on the end": ("G[:-1]", "G"),
        "whole numbers": ("+ 1)\n", "+ 1, dtype=int)\n"),
    },
)
spoil(
    "monte_carlo_update",
    RIGHT["monte_carlo_update"][1],
    {
        "weights swapped": ("(1 - eta) * values[s] + eta *", "eta * values[s] + (1 - eta) *"),
        "no discount": ("all_returns(rewards, gamma)", "all_returns(rewards, 1)"),
    },
)
spoil(
    "td_error",
    RIGHT["td_error"][0],
    {
        "ends at the last state's number": ("t == len(states) - 1", "states[t] == states[-1]"),
        "the neighbouring state": ("states[t + 1]", "states[t] - 1"),
    },
)
spoil(
    "td_zero_update",
    RIGHT["td_zero_update"][0],
    {"state 0 taken for the end": ("after is None", "not after"), "no rate": ("eta * ", "")},
)
spoil(
    "n_step_return",
    RIGHT["n_step_return"][0],
    {
        "forwards": ("reversed(rewards[t : t + n])", "rewards[t : t + n]"),
        "slice to n": ("t : t + n", "t : n"),
        "test off by one": ("t + n < len", "t + n <= len"),
    },
)
spoil(
    "td_lambda_update",
    RIGHT["td_lambda_update"][0],
    {
        "traces kept between episodes": ("lam):\n    z = {}", "lam, z={}):"),
        "only the present trace fades": ("z[other] *=", "z[s] *="),
    },
)
