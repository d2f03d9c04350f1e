"""Syntax trees that are never changed in place, so that edited copies can share their nodes."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import Any

Tree = Any  # a node of any kind


def changed(node: Tree, **fields: Any) -> Tree:
    """A copy of `node` with other values in `fields`."""
    twin = ast.AST.__new__(type(node))
    vars(twin).update(vars(node), **fields)
    return twin


def with_child(parent: Tree, old: Tree, new: Tree) -> Tree:
    """A copy of `parent` with `new` for its child `old`. In a block, `new` may be a list."""
    for field, value in ast.iter_fields(parent):
        if value is old:
            return changed(parent, **{field: new})
        if isinstance(value, list) and old in value:
            at = value.index(old)
            items = [*value[:at], *(new if isinstance(new, list) else [new]), *value[at + 1 :]]
            return changed(parent, **{field: items})
    raise LookupError("not a child of this node")


def parents_in(root: Tree) -> dict[Tree, Tree]:
    return {child: node for node in ast.walk(root) for child in ast.iter_child_nodes(node)}


def replaced(parents: dict[Tree, Tree], old: Tree, new: Tree) -> Tree:
    """A copy of the tree that `parents` describes, with `new` in place of `old`."""
    while old in parents:
        old, new = parents[old], with_child(parents[old], old, new)
    return new


def substituted(node: Tree, parts: dict[str, Tree]) -> Tree:
    """A copy of `node` in which each name in `parts` stands for that tree."""
    if isinstance(node, list):
        return [substituted(item, parts) for item in node]
    if isinstance(node, ast.Name) and node.id in parts:
        part = parts[node.id]
        return changed(part, ctx=node.ctx) if isinstance(node.ctx, ast.Store) else part
    if not isinstance(node, ast.AST):
        return node
    fields = {field: substituted(value, parts) for field, value in ast.iter_fields(node)}
    return type(node)(**fields)


@cache
def parsed(template: str) -> Tree:
    """An expression, or else one statement."""
    statement = ast.parse(template).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def filled(template: str, **parts: Tree) -> Tree:
    return substituted(parsed(template), parts)


def names_in(node: Tree, context: type = ast.Load) -> Iterator[str]:
    """The names that `node` reads, or with `ast.Store` those that it assigns."""
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and isinstance(inner.ctx, context):
            yield inner.id


def called_name(call: ast.Call) -> str:
    """`f` for `f(x)`, `np.f(x)` and `x.f()`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_text(statement: Tree) -> bool:
    """Whether a statement does nothing, like a docstring."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def statements_in(node: Tree) -> Iterator[Tree]:
    """Every statement inside `node` that does something, in the order written."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and not is_text(child):
            yield child
        if not isinstance(child, ast.expr):
            yield from statements_in(child)


def own_parts(statement: Tree) -> Iterator[Tree]:
    """The nodes of a statement, without the statements inside it and without annotations."""
    for field, value in ast.iter_fields(statement):
        if field not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.stmt | ast.arguments):
                    yield child
                    if not isinstance(child, ast.JoinedStr | ast.pattern):
                        yield from own_parts(child)


def swapped(items: list[Tree], one: int, other: int) -> list[Tree]:
    result = list(items)
    result[one], result[other] = items[other], items[one]
    return result
