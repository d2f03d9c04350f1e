"""The reference as text, and programs put together from altered pieces of it."""

import ast
import inspect
import re
import sys
import textwrap
from dataclasses import is_dataclass
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from qpole import reference

# Either replacements in the reference's text, or a new body for its function.
Edit = dict[str, str] | str


@cache
def source_of(module: ModuleType, name: str, called: str) -> str:
    """The text that defines `name` in `module`, with `called` as its name."""
    text = inspect.getsource(module)
    for node in ast.parse(text).body:
        target = node.targets[0] if isinstance(node, ast.Assign) else node
        if name in (getattr(target, "name", None), getattr(target, "id", None)):
            lines = text.splitlines()[node.lineno - 1 : node.end_lineno]
            return re.sub(rf"\b{name}\b", called, "\n".join(lines), count=1)
    raise LookupError(f"{module.__name__} does not define {name}")


def edited(source: str, edit: Edit) -> str:
    if isinstance(edit, str):
        header = source[: source.rindex('"""') + 3]
        return f"{header}\n{textwrap.indent(textwrap.dedent(edit).strip(), '    ')}"
    for old, new in edit.items():
        if old not in source:
            raise LookupError(f"{old!r} is not in the reference's text:\n{source}")
        source = source.replace(old, new)
    return source


@cache
def _reference_names() -> dict[str, Any]:
    modules = [m for name, m in sys.modules.items() if name.startswith(f"{reference.__name__}.")]
    merged = {name: value for module in modules for name, value in vars(module).items()}
    return {name: value for name, value in merged.items() if not name.startswith("__")}


def program_with(*sources: str) -> dict[str, Any]:
    """A private copy of the reference, in which `sources` replace the pieces that they define."""
    names = dict(_reference_names(), __name__="program")

    def is_reference(value: Any) -> bool:
        return value.__module__.startswith(reference.__name__)

    def rehomed(value: Any) -> Any:
        if not isinstance(value, FunctionType) or not is_reference(value):
            return value
        return FunctionType(value.__code__, names, value.__name__, value.__defaults__)

    names.update({name: rehomed(value) for name, value in names.items()})
    for name, value in list(names.items()):
        if isinstance(value, type) and is_reference(value) and not is_dataclass(value):
            methods = {k: rehomed(v) for k, v in vars(value).items() if inspect.isfunction(v)}
            names[name] = type(name, (), methods)
    for source in sources:
        exec(compile(source, "<specimen>", "exec"), names)
    return names
