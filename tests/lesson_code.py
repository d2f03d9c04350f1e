"""What a lesson's demonstrations define, so that tests measure the code that students see."""

import ast
from types import SimpleNamespace

from qpole.authoring.scripts import solved_notebook
from tests.kit import CURRICULUM, program_with


def defined_in(lesson, *names):
    """Run only the lesson's statements that define `names`, with the reference's answers."""
    cells = [cell for cell in solved_notebook(CURRICULUM, lesson).cells if cell.cell_type == "code"]
    script = [node for cell in cells for node in ast.parse(cell.source).body]
    imports = [node for node in script if isinstance(node, ast.Import | ast.ImportFrom)]
    wanted = [node for node in script if _name_of(node) in names]
    program = program_with(*map(ast.unparse, imports + wanted))
    return SimpleNamespace(**{name: program[name] for name in names})


def _name_of(node):
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return getattr(node, "name", None)
