"""The global names that a code cell binds and reads, as far as its text shows."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_MAGIC_LINE = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
_LOOKS_DEFINED = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_INDIRECT = re.compile(r"\b(globals|locals|eval|exec)\(|\bvars\(\)|__main__(?![\"'])|%run\s+-i")
_RUN_AT_ONCE = ("listcomp", "setcomp", "dictcomp")
_OF_ANNOTATIONS = {".format", "__classdict__", "__conditional_annotations__"}  # from Python 3.14
_parsing = Lock()  # the warning filters are shared between threads


@dataclass(frozen=True)
class Names:
    defines: frozenset[str]
    imports: frozenset[str]
    reads: frozenset[str]  # while it runs, and before it has bound them itself
    reads_later: frozenset[str]  # whenever its functions are called
    reads_any: bool  # it can reach names that it never spells out

    @property
    def binds(self) -> frozenset[str]:
        return self.defines | self.imports


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def has_magics(source: str) -> bool:
    return bool(_MAGIC_LINE.search(source))


def tree_of(source: str) -> ast.Module | None:
    """The cell as Python, without its magics and shell commands. None if it does not parse."""
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(_without_magics(source))
        except _UNPARSABLE:
            return None


@lru_cache(2048)
def names_in(source: str) -> Names:
    """Where the text leaves doubt, every word in it counts as read."""
    indirect = bool(_INDIRECT.search(source))
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            text = _without_magics(source)
            top, tree = symtable.symtable(text, "<cell>", "exec"), ast.parse(text)
            unbound = set(_read_before_bound(tree.body, set()))
        except _UNPARSABLE:
            defined = frozenset(a or b for a, b in _LOOKS_DEFINED.findall(source))
            return Names(defined, frozenset(), frozenset(), words_in(source), indirect)
    at_once, later = set[str](), set[str]()
    scopes = [(top, at_once)]
    for scope, found in scopes:
        for symbol in scope.get_symbols():
            # A class body can read a global and bind the same name.
            is_global = symbol.is_global() or not isinstance(scope, symtable.Function)
            is_method = isinstance(scope, symtable.Class) and symbol.is_namespace()
            if is_global and (symbol.is_referenced() or symbol.is_assigned() and not is_method):
                found.add(symbol.get_name())
        scopes += [
            (s, found if s.get_name() in _RUN_AT_ONCE else later) for s in scope.get_children()
        ]
    magics = " ".join(line[0] for line in _MAGIC_LINE.finditer(source))
    assigned = {s.get_name() for s in top.get_symbols() if s.is_assigned()}
    # From Python 3.12, a comprehension's variables are listed with those of the cell.
    private = _comprehension_variables(tree)
    private -= {s.get_name() for s in top.get_symbols() if s.is_namespace() or s.is_imported()}
    return Names(
        defines=frozenset(assigned - private),
        imports=frozenset(s.get_name() for s in top.get_symbols() if s.is_imported()),
        reads=frozenset(at_once & unbound - private),
        reads_later=words_in(magics) | later - _OF_ANNOTATIONS,
        reads_any=indirect,
    )


def _without_magics(source: str) -> str:
    return _MAGIC_LINE.sub(r"\1pass", source)


def _read_before_bound(statements: list[ast.stmt], bound: set[str]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, ast.For) and not statement.orelse:
            yield from _loaded([statement.iter, statement.target]) - bound
            yield from _read_before_bound(statement.body, bound | _stored([statement.target]))
            continue
        yield from _loaded(_evaluated_at_once(statement)) - bound
        if isinstance(statement, ast.Assign):
            bound |= _stored(statement.targets)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            bound |= {alias.asname or alias.name for alias in statement.names}


def _comprehension_variables(tree: ast.Module) -> set[str]:
    """The names that a cell uses only as the variables of its comprehensions."""
    nodes = [n for top in tree.body for part in _evaluated_at_once(top) for n in ast.walk(part)]
    inside = set[ast.AST]()
    for node in nodes:
        if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
            variables = _stored(loop.target for loop in node.generators)
            scope = set(ast.walk(node)) - set(ast.walk(node.generators[0].iter))
            inside |= {n for n in scope if isinstance(n, ast.Name) and n.id in variables}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    return {name.id for name in names} - {name.id for name in names if name not in inside}


def _evaluated_at_once(statement: ast.stmt) -> list[ast.AST]:
    """The body of a function or class is left out. Its names count as read later."""
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement]
    return [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)]


def _loaded(code: Iterable[ast.AST]) -> set[str]:
    nodes = [node for part in code for node in ast.walk(part)]
    added_to = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    looked_up = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is not ast.Store}
    return looked_up | _stored(added_to)


def _stored(targets: Iterable[ast.AST]) -> set[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
