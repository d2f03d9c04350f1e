"""Which of a function's lines have any effect on what it does."""

import ast

from qpole.checks.locate.trees import Tree, names_in, own_parts, statements_in

Names = frozenset[str]


def useful_lines(function: ast.FunctionDef) -> set[int]:
    """Those that can be reached, and that a result, a condition or an argument depends on."""
    flow = _Liveness(function)
    flow.before(function.body, frozenset(), frozenset())
    return flow.useful


class _Liveness:
    """Walks backwards through a function, with the variables whose values are still needed."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.useful: set[int] = set()
        views = (ast.Name, ast.Attribute, ast.Subscript)
        assignments = [s for s in statements_in(function) if isinstance(s, ast.Assign)]
        # Changing any other variable in place may change something that the caller sees.
        self.private = set(names_in(function, ast.Store)) - {a.arg for a in function.args.args}
        self.private -= {n for s in assignments if isinstance(s.value, views) for n in _set_by(s)}

    def before(self, block: list[Tree], needed: Names, after_jump: Names) -> Names:
        ends = [isinstance(s, ast.Return | ast.Break | ast.Continue) for s in block]
        for statement in reversed(block[: ends.index(True) + 1] if any(ends) else block):
            needed = self._before(statement, needed, after_jump)
        return needed

    def _before(self, statement: Tree, needed: Names, after_jump: Names) -> Names:
        assigned, changed = _set_by(statement), changed_by(statement)
        reads = {node.id for node in own_parts(statement) if _is_read(node)}
        match statement:
            case ast.Return():
                needed = frozenset()
            case ast.Break() | ast.Continue():
                needed = after_jump
            case ast.If(body=body, orelse=orelse):
                if_true = self.before(body, needed, after_jump)
                needed = if_true | self.before(orelse, needed, after_jump)
            case ast.For(body=body, orelse=orelse) | ast.While(body=body, orelse=orelse):
                needed |= self.before(orelse, needed, after_jump) | reads
                while not (inside := self.before(body, needed, needed) - assigned) <= needed:
                    needed |= inside
            case _ if inner := list(statements_in(statement)):  # such as `try`, or an inner `def`
                self.useful.update(getattr(one, "lineno", 0) for one in inner)
                reads.update(names_in(statement))
            case _ if changed and needed.isdisjoint(changed) and changed - assigned <= self.private:
                return needed
            case ast.Assign() | ast.AnnAssign():
                needed -= assigned
        self.useful.add(getattr(statement, "lineno", 0))
        return needed | reads


def _is_read(node: Tree) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def _set_by(statement: Tree) -> set[str]:
    """The variables to which a statement gives a whole new value."""
    if isinstance(statement, ast.AugAssign):
        return set()
    names = [node for node in own_parts(statement) if isinstance(node, ast.Name)]
    return {name.id for name in names if not _is_read(name)} & changed_by(statement)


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
