"""Mutate the reference's pieces, and list every mutant that still passes its check.

python -m tests.long.mutation [EXERCISE ...]

A survivor fails the run unless it is in EQUIVALENT, with the reason why it behaves the same.
"""

import ast
import copy
import sys

from qpole.checks.exercise import PUBLIC_SEED
from qpole.checks.judge import judge
from tests.kit import EXERCISES, probe, program_with

EQUIVALENT = {
    "decide_action: if rng.random() <= epsilon:": "a draw never equals epsilon",
    "Environment: observation, _ = self.env.reset(seed=self.seed if episode <= 0 else None)": (
        "episodes are never negative"
    ),
    "Environment: if streak == self.recipe.streak_goal:": "a streak grows by one at a time",
    "evaluate: return sum(lengths) / len(seeds)": "there is one length per seed",
    "median_interval: n = len(values)": "sorting keeps the length",
    "DynaQ: if self.rng.random() <= self.epsilon:": "a draw never equals epsilon",
    "evaluate_policy: for state in range(len(before)):": "the lengths are equal",
    "evaluate_policy: for state in range(len(policy)):": "the lengths are equal",
    "evaluate_policy: for state in range(len(values)):": "the lengths are equal",
    "evaluate_policy: if np.abs(values - before).max() <= 1e-08:": (
        "the values have settled either way"
    ),
    "evaluate_policy: if np.abs(values - before).sum() < 1e-08:": (
        "the values have settled either way"
    ),
    "evaluate_policy: return before": "the values have settled either way",
    "evaluate_policy: values = np.zeros(len(policy))": "the lengths are equal",
    "evaluate_policy: "
    "values[state] = np.dot(policy[state], action_values(mdp, state, before, gamma))": (
        "a sweep may use the old values"
    ),
    "improve_policy: for state in range(len(policy)):": "the lengths are equal",
    "improve_policy: for state in range(len(values)):": "the lengths are equal",
    "improve_policy: policy = np.zeros((len(mdp), len(mdp[-1])))": "the lengths are equal",
    "improve_policy: policy = np.zeros((len(values), len(mdp[0])))": "the lengths are equal",
    "n_step_return: if t + n < len(rewards):": "the lengths are equal",
    "plan_from_model: for choice in rng.integers(len(model), size=planning_steps):": (
        "the lengths are equal"
    ),
    "plan_with_bonus: actions = rng.integers(waited.shape[1], size=planning_steps)": (
        "the lengths are equal"
    ),
    "policy_iteration: if np.subtract(better_values, values).max() <= 1e-06:": (
        "a gain never equals the threshold"
    ),
    "policy_iteration: if np.subtract(better_values, values).sum() < 1e-06:": "no value falls",
    "random_argmax: best = np.flatnonzero(values >= max(values))": "nothing exceeds the maximum",
    "slippery_corridor: at_exit = position >= length": "no move goes past the exit",
    "td_error: is_last = t + 1 == len(rewards)": "the lengths are equal",
    "td_error: is_last = t + 1 >= len(states)": "t is a position in the episode",
    "value_iteration: for state in range(len(before)):": "the lengths are equal",
    "value_iteration: for state in range(len(values)):": "the lengths are equal",
    "value_iteration: if np.abs(values - before).max() <= 1e-08:": (
        "the values have settled either way"
    ),
    "value_iteration: if np.abs(values - before).sum() < 1e-08:": (
        "the values have settled either way"
    ),
    "value_iteration: return before": "the values have settled either way",
    "value_iteration: values[state] = max(action_values(mdp, state, before, gamma))": (
        "a sweep may use the old values"
    ),
    "active_tiles: return rows + stride * np.arange(len(offset))": "the lengths are equal",
    "active_tiles: return rows + stride * np.arange(len(rows))": "the lengths are equal",
    "semi_gradient_update: weights[tiles, action] += eta / len(next_tiles) * error": (
        "the lengths are equal"
    ),
    "TileAgent: self.offsets = tile_offsets(settings.num_tilings, sum(settings.num_bins))": (
        "offsets beyond the last variable are never read"
    ),
    "loss_gradients: rows = np.arange(len(actions))": "the lengths are equal",
    "loss_gradients: rows = np.arange(len(hidden))": "the lengths are equal",
    "loss_gradients: rows = np.arange(len(targets))": "the lengths are equal",
    "loss_gradients: rows = np.arange(len(values))": "the lengths are equal",
    "loss_gradients: d_sums = d_values @ network[2].T * (hidden != 0)": "a ReLU is never negative",
    "DQNAgent: return decide_action(values[-1], self.settings.epsilon, self.rng)": (
        "the batch has one row"
    ),
    "DQNAgent: self.steps -= 1": "counting down meets the multiples at the same steps",
    "DQNAgent: if self.steps % self.settings.copy_every <= 0:": "a remainder is never negative",
    **{
        "loss_gradients: "
        f"d_values[rows, actions] = (values[rows, actions] - targets) / len({name})": (
            "the lengths are equal"
        )
        for name in ("actions", "d_values", "hidden", "rows", "targets", "values")
    },
}
# Any design that learns the task is right, so a mutant that passes is one more right answer.
JUDGED_BY_RESULTS = {"train_courier"}
OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow)
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
RELATIVES = [
    {"max", "min", "sum", "len"},
    {"argmax", "argmin", "max"},
    {"any", "all"},
    {"floor", "ceil"},
    {"mean", "median", "sum"},
    {"eta", "gamma", "epsilon_start"},
    {"max_steps", "max_episodes", "success_steps", "streak_goal"},
]


def variants(node, local_names):
    """Every small change to one node."""

    def changed(**fields):
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    def relatives(name):
        return sorted(
            {other for family in RELATIVES if name in family for other in family} - {name}
        )

    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (changed(op=op()) for op in OPERATORS if not isinstance(node.op, op))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Compare):
        yield from (changed(ops=[op()]) for op in COMPARISONS if not isinstance(node.ops[0], op))
    if isinstance(node, ast.BoolOp):
        yield from (
            *node.values,
            changed(op=ast.And() if isinstance(node.op, ast.Or) else ast.Or()),
        )
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        yield from (changed(test=ast.Constant(value)) for value in (True, False))
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        others = sorted(local_names - {node.id}) if node.id in local_names else relatives(node.id)
        yield from (changed(id=other) for other in others)
    if isinstance(node, ast.Attribute):
        yield from (changed(attr=other) for other in relatives(node.attr))
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr):
        yield ast.Pass()


class Swap(ast.NodeTransformer):
    def __init__(self, position, new):
        self.position, self.new = position, new

    def visit(self, node):
        return self.new if getattr(node, "position", None) == self.position else super().visit(node)


def mutants(exercise):
    tree = ast.parse(exercise.source)
    for position, node in enumerate(ast.walk(tree)):
        node.position = position if isinstance(node, ast.expr | ast.stmt) else None
    original, seen = ast.unparse(tree).splitlines(), {ast.unparse(tree)}
    for function in (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)):
        if function.name in exercise.supplied:
            continue
        inside = list(ast.walk(function))
        names = {n.arg for n in inside if isinstance(n, ast.arg)}
        names |= {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        body = function.body[bool(ast.get_docstring(function)) :]
        for node in (n for statement in body for n in ast.walk(statement)):
            for new in variants(node, names - {"self", "_"}):
                source = ast.unparse(Swap(node.position, new).visit(copy.deepcopy(tree)))
                if source not in seen:
                    seen.add(source)
                    line = next(b for a, b in zip(original, source.splitlines()) if a != b)
                    yield source, f"{exercise.id}: {line.strip()}"


def survives(exercise, source):
    try:
        piece = program_with(source)[exercise.id]
    except Exception:
        return False
    return judge(exercise, probe(exercise, piece, PUBLIC_SEED, seconds=2), PUBLIC_SEED).passed


if __name__ == "__main__":
    exercises = [e for e in EXERCISES.values() if not e.origin and e.id == e.own_name]
    exercises = [e for e in exercises if e.id not in JUDGED_BY_RESULTS]
    exercises = [EXERCISES[name] for name in sys.argv[1:]] or exercises
    tried = [(label, survives(e, source)) for e in exercises for source, label in mutants(e)]
    survivors = [label for label, survived in tried if survived]
    print(f"{len(tried)} mutants, {len(survivors)} survivors")
    for label in survivors:
        print(f"  {label}  # {EQUIVALENT.get(label, 'BEHAVES DIFFERENTLY?')}")
    sys.exit(not EQUIVALENT.keys() >= set(survivors))
