"""Lines that can be blamed without a search."""

import ast
import re

from qpole.checks.cases import Behaviour, Call, Case
from qpole.checks.locate.program import Program
from qpole.checks.locate.trees import Tree, names_in, own_parts, statements_in
from qpole.checks.verdict import Verdict

# Errors that come from how a line is written, whatever values reach it.
_LOCAL = re.compile(
    r"is not defined|module '.*' has no attribute|'numpy\.random.*' object has no attribute"
    r"|missing \d+ required|unexpected keyword|multiple values for|takes .* positional argument"
    r"|takes (no|exactly|at most)|object is not callable|No module named|cannot import"
    r"|'(builtin_function_or_method|function|method)' object is not subscriptable"
)


def certain_line(program: Program, case: Case, seen: Behaviour, verdict: Verdict) -> int | None:
    """The line at fault, if the error or the shape of the program leaves no other."""
    error, first = seen.get("error"), program.draft[0]
    if error and not error["lines"] and error["type"] == "TypeError" and len(program.draft) == 1:
        return first.lineno if _LOCAL.search(error["message"]) else None
    if not program.is_class and len(program.draft) == 1 and program.whole:
        parameters = [parameter.arg for parameter in first.args.args]
        given = list(case.arguments) if isinstance(case, Call) else parameters
        if parameters != given and sorted(parameters) == sorted(given):
            return first.lineno
        body = list(statements_in(first))
        if len(body) == 1 and body[0].lineno == body[0].end_lineno and not _reads_data(program):
            return body[0].lineno
    if verdict.mistake == "notebook-variable":
        return _reading_line(program, dict(verdict.evidence)["Reads"])
    return _raising_line(program, seen)


def _reading_line(program: Program, reads: str) -> int | None:
    """The line that reads a notebook variable."""
    name, _, place = reads.splitlines()[0].partition(", in ")
    for function, copy in zip(program.draft, program.functions):
        found = [n for n in ast.walk(function) if isinstance(n, ast.Name) and n.id == name]
        if copy.__qualname__ == place and found:
            return min(node.lineno for node in found)
    return None


def _raising_line(program: Program, seen: Behaviour) -> int | None:
    """The line that raised, if nothing that the student's other lines did can be the cause."""
    error = seen.get("error")
    if not error or not error["lines"] or error["self"]:
        return None
    place, line, _ = error["lines"][-1]
    for function, copy in zip(program.draft, program.functions):
        spanning = [s for s in statements_in(function) if s.lineno <= line <= s.end_lineno]
        if copy.__qualname__ == place and spanning:
            if _LOCAL.search(error["message"]) or _unpacks_a_call(spanning[-1], error["message"]):
                return line
            is_entry = copy is program.piece and error["type"] not in ("Overrun", "Stopped")
            computed = set(names_in(function, ast.Store))
            parts = list(own_parts(spanning[-1]))
            reads = {n.id for n in parts if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
            loops = [n for n in parts if isinstance(n, ast.comprehension)]
            computed -= {name for loop in loops for name in names_in(loop.target, ast.Store)}
            if is_entry and reads.isdisjoint(computed) and spanning[0] is spanning[-1]:
                return line
    return None


def _unpacks_a_call(statement: Tree, message: str) -> bool:
    value = getattr(statement, "value", None)
    is_method_call = isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute)
    return is_method_call and "values to unpack" in message


def _reads_data(program: Program) -> bool:
    """Whether the function reads a variable that its own cell sets, which may be the fault."""
    cell = ast.parse("".join(program.lines))
    top = [s for s in cell.body if not isinstance(s, ast.FunctionDef | ast.ClassDef)]
    set_here = {name for statement in top for name in names_in(statement, ast.Store)}
    return not set_here.isdisjoint(names_in(program.draft[0]))
