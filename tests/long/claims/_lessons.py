"""The functions that a lesson's demonstrations define, so that a claim tests that very code."""

import ast
from functools import cache

from qpole.authoring.scripts import solved_notebook
from tests.kit import CURRICULUM, program_with


@cache
def defined_in(lesson):
    """Its imports, functions and constants, with none of its experiments run."""
    names = program_with()
    for cell in solved_notebook(CURRICULUM, lesson).cells:
        if cell.cell_type == "code":
            kept = [node for node in ast.parse(cell.source).body if _is_definition(node)]
            exec(compile(ast.Module(kept, []), lesson, "exec"), names)
    return names


def _is_definition(node):
    if isinstance(node, ast.Assign):
        return isinstance(node.value, ast.Constant) or ast.unparse(node.targets[0]) == "targets"
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
