"""Which of a function's variables have any effect on what it does."""

import ast

from qpole.checks.locate.trees import Tree, own_parts, statements_in


def useful_variables(function: ast.FunctionDef) -> set[str]:
    """Those that a result, a condition or a call on an argument depends on."""
    given = {parameter.arg for parameter in function.args.args}
    useful: set[str] = set()
    sources: dict[str, set[str]] = {}
    for statement in statements_in(function):
        names = [node for node in own_parts(statement) if isinstance(node, ast.Name)]
        reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        written = changed_by(statement)
        for name in written:
            sources.setdefault(name, set()).update(reads)
        if not written or written & given:
            useful |= reads
    waiting = list(useful)
    while waiting:
        found = sources.get(waiting.pop(), set()) - useful
        useful |= found
        waiting += found
    return useful


def changed_by(statement: Tree) -> set[str]:
    """The variables that a statement assigns, or changes in place."""
    match statement:
        case ast.Assign():
            targets = statement.targets
        case ast.AugAssign() | ast.AnnAssign() | ast.For():
            targets = [statement.target]
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append" | "extend", value=items))):
            targets = [items]
        case _:
            targets = []
    return {name for target in targets for name in _roots(target)}


def _roots(target: Tree) -> list[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return [name for item in target.elts for name in _roots(item)]
    if isinstance(target, ast.Subscript | ast.Attribute | ast.Starred):
        return _roots(target.value)
    return [target.id] if isinstance(target, ast.Name) else []
