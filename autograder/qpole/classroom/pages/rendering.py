"""The HTML templates. Whatever they are given is escaped, and the pages load nothing."""

from functools import cache

import jinja2


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("qpole.classroom.pages", "templates")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    templates.filters["number"] = lambda value: f"{round(value, 2):g}"
    return templates


def render(page: str, **values: object) -> str:
    return _templates().get_template(f"{page}.html").render(**values)
