"""The HTML templates. Whatever they are given is escaped, and the pages load nothing."""

import base64
import hashlib
from functools import cache

import jinja2

from qpole.classroom.pages.markdown import as_line, with_code


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("qpole.classroom.pages", "templates")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    templates.filters |= {
        "number": lambda value: f"{round(value, 2):g}",
        "line": as_line,
        "with_code": with_code,
        "sha256": lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
    }
    return templates


def render(page: str, **values: object) -> str:
    return _templates().get_template(f"{page}.html").render(**values)
