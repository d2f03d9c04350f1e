"""Reading a notebook file, however it has been treated."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qpole.errors import UserError
from qpole.grader.startup_cell import students_part

MAX_BYTES = 50 * 2**20
MAX_CELLS = 5000
MAX_CODE = 500_000  # characters, in all
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


@dataclass(frozen=True, eq=False)
class Cell:
    kind: str
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[dict[str, Any]] = field(default_factory=list)  # as saved: shown, never believed
    execution_count: int = 0  # 0 if it has none

    @property
    def failed(self) -> bool:
        """Whether it ended in an error when the student last ran it."""
        return any(output.get("output_type") == "error" for output in self.outputs)

    @property
    def printed(self) -> str:
        return "".join(text_of(o.get("text")) for o in self.outputs if o.get("name") == "stdout")

    @property
    def nbgrader(self) -> dict[str, Any]:
        return _mapping(self.metadata.get("nbgrader"))

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    metadata: dict[str, Any]

    @property
    def lesson(self) -> str:
        return str(_mapping(self.metadata.get("qpole")).get("lesson", ""))


def read_notebook(path: Path, limited: bool = True) -> Notebook:
    """Unlike nbformat, this asks only for cells with text in them.

    A standalone notebook's start-up code is left out, so nothing runs it, counts it or shows it.
    """
    if limited and path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB")
    content = path.read_bytes()
    if not content.strip():
        raise UserError(f"{path.name} is empty")
    try:
        data = _mapping(json.loads(content))
    except (ValueError, RecursionError) as error:
        where = f": reading it fails at line {error.lineno}" if hasattr(error, "lineno") else ""
        raise UserError(f"{path.name} is cut off, or is not a notebook{where}") from None
    listed = data.get("cells")
    if not isinstance(listed, list):
        raise UserError(f"{path.name} is not a notebook: it has no list of cells")
    if limited and len(listed) > MAX_CELLS:
        raise UserError(f"{path.name} has more than the limit of {MAX_CELLS:,} cells")
    cells = [_cell(_mapping(cell)) for cell in listed]
    if limited and sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise UserError(f"{path.name} has more than the limit of {MAX_CODE:,} characters of code")
    return Notebook(cells, _mapping(data.get("metadata")))


def squeezed(text: str) -> str:
    """The same for texts that differ only in their spacing."""
    return " ".join(text.split())


def text_of(stored: Any) -> str:
    """A notebook stores a text either whole or as a list of lines."""
    text = "".join(map(str, stored)) if isinstance(stored, list) else str(stored or "")
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()


def pictures_in(attachments: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """The attachments that are pictures and cannot hold a script, as a notebook stores them."""
    return {
        name: {kind: text_of(data)}
        for name, forms in attachments.items()
        for kind, data in _mapping(forms).items()
        if kind in _PICTURES and _BASE64.fullmatch(text_of(data))
    }


def _cell(data: dict[str, Any]) -> Cell:
    outputs, count = data.get("outputs"), data.get("execution_count")
    metadata = _mapping(data.get("metadata"))
    return Cell(
        str(data.get("cell_type")),
        students_part(text_of(data.get("source"))),
        str(data.get("id") or metadata.get("id") or ""),  # Colab may keep only the second
        metadata,
        _mapping(data.get("attachments")),
        [_mapping(output) for output in outputs] if isinstance(outputs, list) else [],
        count if isinstance(count, int) else 0,
    )


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
