"""Model-written answers to lesson 08's loop."""

RIGHT = {
    "sarsa_episode": [
        # The book's own order, with no action chosen after termination.
        """
def sarsa_episode(env, q_table, policy, eta, gamma):
    s = env.reset()[0]
    a = policy(s)
    rewards = []
    while True:
        s2, r, terminated, truncated, info = env.step(a)
        rewards.append(r)
        if terminated:
            q_table[s][a] = (1 - eta) * q_table[s][a] + eta * r
            break
        a2 = policy(s2)
        q_table[s][a] = (1 - eta) * q_table[s][a] + eta * (r + gamma * q_table[s2][a2])
        if truncated:
            break
        s = s2
        a = a2
    return np.sum(rewards)
""",
        # One call of the policy, at the top. Each update waits for the next turn of the loop.
        """
def sarsa_episode(env, q_table, policy, eta, gamma):
    state, info = env.reset(seed=None)
    waiting, score, fell, late = None, 0, False, False
    while True:
        action = policy(state)
        if waiting is not None:
            cell, reward = waiting
            error = sarsa_target(reward, q_table[state], action, gamma, fell) - q_table[cell]
            q_table[cell] += eta * error
        if fell or late:
            return score
        cell = (state, action)
        state, reward, fell, late, info = env.step(action)
        waiting = (cell, reward)
        score = score + reward
""",
        # The history in lists, and NumPy's own types.
        """
def sarsa_episode(env, q_table, policy, eta, gamma):
    env.reset()
    states = [np.int64(env.reset()[0])]
    actions = [np.int64(policy(states[0]))]
    total = np.float32(0)
    for t in range(10**6):
        outcome = env.step(actions[t])
        states.append(outcome[0])
        actions.append(policy(outcome[0]))
        future = (not outcome[2]) * q_table[states[t + 1], actions[t + 1]]
        row = q_table[states[t]]
        row[actions[t]] -= eta * (row[actions[t]] - outcome[1] - gamma * future)
        total += outcome[1]
        if any(outcome[2:4]):
            return total
""",
    ]
}

_LOOP = """
def sarsa_episode(env, q_table, policy, eta, gamma):
    s, info = env.reset()
    a = policy(s)
    score = 0
    while True:
        s2, r, term, trunc, info = env.step(a)
        score += r
        a2 = policy(s2)
        future = 0 if term else q_table[s2, a2]
        q_table[s, a] += eta * (r + gamma * future - q_table[s, a])
        if term or trunc:
            return score
        s, a = s2, a2
"""
# Each slip: the text that it replaces, what it puts there, and the mistake that it is.
SLIPS = {
    "steps with a new action": ("s, a = s2, a2", "s, a = s2, policy(s2)", "chooses-again"),
    "keeps the action": ("s, a = s2, a2", "s = s2", "action-not-moved-on"),
    "keeps the state": ("s, a = s2, a2", "a = a2", "state-not-moved-on"),
    "takes the max": ("q_table[s2, a2]", "q_table[s2].max()", "still-q-learning"),
    "always looks ahead": ("0 if term else ", "", "future-after-end"),
    "either flag ends the future": ("0 if term", "0 if term or trunc", "done-for-terminated"),
    "no time limit": ("if term or trunc:", "if term:", "truncation-ignored"),
    "asks about the old state": ("policy(s2)", "policy(s)", "chooses-for-old-state"),
    "keeps the pair": ("s, info = env", "s = env", "reset-not-unpacked"),
    "assigns the change": ("a] += eta", "a] = eta", "old-value-lost"),
    "counts steps": ("score += r", "score += 1", "steps-counted"),
    "no discount": ("gamma * future", "future", "no-discount"),
    "fixed rate": ("eta * (", "0.5 * (", None),
    "fixed seed": ("env.reset()", "env.reset(seed=0)", None),
    "learns in a copy": ("    score = 0", "    score, q_table = 0, q_table.copy()", None),
    "at most 200 steps": ("while True:", "for _ in range(200):", None),
}
WRONG = {"sarsa_episode": {name: _LOOP.replace(old, new) for name, (old, new, _) in SLIPS.items()}}
