"""A code cell as top-level statements, each with the names that it binds, reads and alters."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_LOOKS_DEFINED = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
MAX_MAGIC_CELL = 20_000  # characters; IPython's translation takes quadratic time
_parsing = Lock()  # the warning filters are shared between threads


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    stores_into: frozenset[str] = frozenset()  # x.a = ..., x[i] = ...
    may_alter: frozenset[str] = frozenset()  # x.append(...), fill(x)
    calls: frozenset[str] = frozenset()  # setup()
    kind: str = "other"  # or "definition", "import", or "preamble" for what every program needs
    sets_when_called: frozenset[str] = frozenset()


@lru_cache(2048)
def statements_of(source: str) -> tuple[Statement, ...]:
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            text, tree = _parsed(source)
            lines = [line.encode() for line in text.split("\n")]
            return tuple(part for node in tree.body for part in _split(node, lines))
        except _UNPARSABLE:
            # As in Jupyter, none of the cell runs. Trying to run it reports the error.
            names = frozenset(a or b for a, b in _LOOKS_DEFINED.findall(source))
            return (Statement(source, 1, names, kind="definition"),)


def _parsed(source: str) -> tuple[str, ast.Module]:
    try:
        return source, ast.parse(source)
    except SyntaxError:
        if len(source) > MAX_MAGIC_CELL:
            raise
    from IPython.core.inputtransformer2 import TransformerManager

    unwrapped = _TIMED_LINE.sub(r"\1", _WRAPPING_MAGIC.sub("", source))
    text = TransformerManager().transform_cell(unwrapped)
    return text, ast.parse(text)


def _split(node: ast.stmt, lines: list[bytes]) -> Iterator[Statement]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        # One name at a time, so that needing one name does not load everything beside it.
        origin = getattr(node, "module", None)
        for alias in list(node.names):
            node.names = [alias]
            always = alias.name == "*" or origin == "__future__"
            name = alias.asname or alias.name.partition(".")[0]
            kind = "preamble" if always else "import"
            yield Statement(ast.unparse(node), node.lineno, frozenset([name]), kind=kind)
        return
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
    span = lines[first - 1 : node.end_lineno]
    if len(span) == 1:  # in one cut, since a long line may hold many statements
        span = [span[0][node.col_offset : node.end_col_offset]]
    else:
        span[0], span[-1] = span[0][node.col_offset :], span[-1][: node.end_col_offset]
    text = b"\n".join(span).decode()
    binds, reads, sets = _names(symtable.symtable(text, "<cell>", "exec"))
    stores, alters, calls = _effects(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        effects = sets | ((stores | alters) & reads)
        yield Statement(text, first, binds, reads, kind="definition", sets_when_called=effects)
    else:
        yield Statement(text, first, binds, reads, stores, alters, calls)


def _names(top: symtable.SymbolTable) -> tuple[frozenset[str], ...]:
    symbols = top.get_symbols()
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    reads, sets = {s.get_name() for s in symbols if s.is_referenced()}, set()
    scopes = list(top.get_children())
    for scope in scopes:
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_declared_global():
                reads.add(symbol.get_name())
                sets |= {symbol.get_name()} if symbol.is_assigned() else set()
            # A class body can read a global and bind the same name.
            elif symbol.is_referenced() and (
                symbol.is_global() or isinstance(scope, symtable.Class)
            ):
                reads.add(symbol.get_name())
    return frozenset(binds), frozenset(reads), frozenset(sets)


def _effects(statement: ast.stmt) -> tuple[frozenset[str], ...]:
    stores, alters, calls = set[str](), set[str](), set[str]()
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            stores.add(_root(node))
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            called = getattr(call.func, "id", None)
            (calls if called else alters).add(_root(call.func))
            given = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
            if called not in ("print", "display", "check", "score"):
                (stores if called == "setattr" else alters).update(given)
    return frozenset(stores), frozenset(alters), frozenset(calls)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
