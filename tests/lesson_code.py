"""What a lesson's script defines, so that tests measure the code that students see."""

import ast
from types import SimpleNamespace

from tests.kit import program_with, solution_file


def defined_in(lesson, *names):
    """Run only the lesson's statements that define `names`, with the reference's answers."""
    script = ast.parse(solution_file(lesson).with_suffix(".py").read_text(encoding="utf-8"))
    imports = [node for node in script.body if isinstance(node, ast.Import | ast.ImportFrom)]
    wanted = [node for node in script.body if _name_of(node) in names]
    program = program_with(*map(ast.unparse, imports + wanted))
    return SimpleNamespace(**{name: program[name] for name in names})


def _name_of(node):
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return getattr(node, "name", None)
