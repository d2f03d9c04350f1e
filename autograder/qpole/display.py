"""Rich output in a notebook, and plain text anywhere else."""

import sys
from collections.abc import Iterable
from typing import Any


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def is_watched() -> bool:
    """Whether a person is running this cell, and not a program such as nbgrader."""
    if not in_notebook():
        return False
    request = sys.modules["IPython"].get_ipython().get_parent()
    return bool(request.get("content", {}).get("allow_stdin"))


def show_rich(forms: dict[str, Any], **options: Any) -> Any:
    """Show the richest of `forms`, by MIME type, that the front end knows."""
    if not in_notebook():
        return print(forms["text/plain"])
    from IPython.display import display

    return display(forms, raw=True, **options)


def with_progress(items: Iterable[Any] | None, label: str, total: int | None = None) -> Any:
    """Go through `items` with a progress bar, if a person is watching. It is wiped at the end."""
    from tqdm import tqdm

    return tqdm(
        items,
        label,
        total,
        bar_format="{desc}: |{bar:20}| {n} of {total}",
        file=sys.stdout,  # a notebook shows stderr in the colour of an error
        leave=False,
        disable=not (is_watched() or sys.stdout.isatty()),
    )


def code_block(source: str) -> str:
    """Markdown for code whose long lines scroll sideways, where a notebook would break them."""
    frame = '<div style="overflow-x:auto;margin-bottom:1em"><div style="width:max-content">'
    return f"{frame}\n\n```python\n{source}\n```\n\n</div></div>"


def notebook_names() -> dict[str, Any]:
    """The running notebook's variables. Empty anywhere else."""
    return sys.modules["IPython"].get_ipython().user_ns if in_notebook() else {}
