"""Where nbgrader looks for things, in a course whose path holds `?`, `%` or `[`."""

import glob
import shutil
import sys
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import URL, make_url

SETTINGS_FILE = "qpole.toml"
GRADEBOOK_FILE = "gradebook.db"
READ_BY_QPOLE = ContextVar("reading nbgrader's configuration", default=False)


def is_course(root: str | Path) -> bool:
    return Path(root, SETTINGS_FILE).is_file()


def gradebook_url(root: Path) -> str:
    """The address of the course's gradebook. nbgrader's own would end at a `?` in the path."""
    path = root / GRADEBOOK_FILE
    plain = f"sqlite:///{path}"
    misread = Path(make_url(plain).database or "")
    if misread == path:
        return plain
    if not path.exists() and misread.is_file() and (root / "release").is_dir():
        # Format 1 put this course's gradebook there.
        draft = path.with_name(f".{path.name}.draft")
        shutil.copy2(misread, draft)
        draft.replace(path)
    address = URL.create("sqlite", database=f"file:{quote(str(path))}", query={"uri": "true"})
    return address.render_as_string()


class _CourseGlob:
    """Stands in for the `glob` module. A course's own path is never taken for a pattern."""

    def __getattr__(self, name: str) -> object:
        return getattr(glob, name)

    def glob(self, pattern: str, recursive: bool = False) -> list[str]:
        pattern = str(pattern)
        for root in map(str, Path(pattern).parents):
            if pattern.startswith(root) and glob.escape(root) != root and is_course(root):
                pattern = glob.escape(root) + pattern.removeprefix(root)
                break
        return glob.glob(pattern, recursive=recursive)


def mend_globbing() -> None:
    """Let nbgrader find the files of a course such as `RL [2027]`."""
    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and vars(module).get("glob") is glob:
            vars(module)["glob"] = _CourseGlob()
