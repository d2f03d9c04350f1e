"""A code cell as top-level statements, each with the names that it binds, reads and alters."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
_WRITTEN_MODULE = re.compile(r"\s*%%writefile[ \t]+(\w+)\.py[ \t]*\n")
_IMPORTED = re.compile(r"^[ \t]*(?:import|from)[ \t]+(\w+)", re.MULTILINE)
_TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_LOOKS_DEFINED = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
MAX_MAGIC_CELL = 20_000  # characters; IPython's translation takes quadratic time
_parsing = Lock()  # the warning filters are shared between threads


class Effects(NamedTuple):
    """The global names through which code might change something."""

    stores_into: frozenset[str] = frozenset()  # x.a = ..., x[i] = ...
    asks: frozenset[str] = frozenset()  # x.append(...)
    passes: frozenset[str] = frozenset()  # fill(x)
    calls: frozenset[str] = frozenset()  # x(), x.y(), @x


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    kind: str = "other"  # or "definition", "import", or "preamble" for what every program needs
    effects: Effects = Effects()
    effects_when_called: Effects = Effects()


@lru_cache(2048)
def statements_of(source: str) -> tuple[Statement, ...]:
    if written := _WRITTEN_MODULE.match(source):
        return (_module(written[1], source[written.end() :]),)
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            text, tree = _parsed(source)
            lines = [line.encode() for line in text.split("\n")]
            return tuple(part for node in tree.body for part in _split(node, lines))
        except _UNPARSABLE:
            # As in Jupyter, none of the cell runs. Trying to run it reports the error.
            names = frozenset(a or b for a, b in _LOOKS_DEFINED.findall(source))
            return (Statement(source, 1, names, kind="definition"),)


def _module(name: str, source: str) -> Statement:
    """A file of helpers. It becomes importable without being written anywhere."""
    text = f"__add_module__({name!r}, {source!r})"
    return Statement(text, 1, frozenset([f"{name}.py"]), _files_imported(source), "import")


def _files_imported(text: str) -> frozenset[str]:
    return frozenset(f"{name}.py" for name in _IMPORTED.findall(text))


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
            text = ast.unparse(node)
            yield Statement(text, node.lineno, frozenset([name]), _files_imported(text), kind)
        return
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
    span = lines[first - 1 : node.end_lineno]
    if len(span) == 1:  # in one cut, since a long line may hold many statements
        span = [span[0][node.col_offset : node.end_col_offset]]
    else:
        span[0], span[-1] = span[0][node.col_offset :], span[-1][: node.end_col_offset]
    text = b"\n".join(span).decode()
    binds, reads, sets = _names(symtable.symtable(text, "<cell>", "exec"))
    reads |= _files_imported(text)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        stores, *others = (names & reads for names in _effects(node))
        applied = _effects(*(ast.Call(decorator, [], []) for decorator in node.decorator_list))
        yield Statement(
            text, first, binds, reads, "definition", applied, Effects(stores | sets, *others)
        )
    else:
        yield Statement(text, first, binds, reads, effects=_effects(node))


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


def _effects(*code: ast.AST) -> Effects:
    stores, asks, passes, calls = (set[str]() for _ in Effects._fields)
    for node in (node for part in code for node in ast.walk(part)):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            stores.add(_root(node))
        elif isinstance(node, ast.Call):
            calls.add(_root(node.func))
            if isinstance(node.func, ast.Attribute):
                asks.add(_root(node.func))
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            called = getattr(call.func, "id", None)
            given = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
            if called not in ("print", "display"):
                (stores if called == "setattr" else passes).update(given)
    return Effects(*map(frozenset, (stores, asks, passes, calls)))


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
