"""One look for every figure, and one way to show it. It needs no display, and no pyplot."""

import base64
import html
import io
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from qpole.display import in_notebook, show_rich

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"
PINK, ORANGE, SKY = "#cc79a7", "#e69f00", "#56b4e9"
GREY = "#666666"
DPI = 100
CENTRED = {"ha": "center", "va": "center"}
Point = tuple[float, float]


def line_styles() -> Iterator[dict[str, Any]]:
    """A colour and a dash for each series. None is dotted, as the charts' thin guides are."""
    colours = cycle((BLUE, RED, GREEN, "black", PINK, ORANGE, SKY))
    dashes = cycle(("-", "--", "-.", (0, (7, 1.5))))
    return ({"color": colour, "linestyle": dash} for colour, dash in zip(colours, dashes))


def canvas(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7, 3.2), **options: Any
) -> tuple[Any, Any]:
    from matplotlib.figure import Figure  # slow to import, so not until something is drawn

    figure = Figure(figsize=size, dpi=DPI, layout="constrained", facecolor="white")
    axes = figure.subplots(rows, columns, **options)
    for one in figure.axes:
        one.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_arrow(axes: Any, start: Point, end: Point, gap: float = 16, colour: str = "black") -> None:
    """An arrow that stops `gap` points short of each end."""
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": gap, "shrinkB": gap}
    axes.annotate("", end, start, arrowprops=style)


def draw_node(axes: Any, place: Point, text: str, shape: str = "circle", size: int = 12) -> None:
    box = {"boxstyle": f"{shape},pad=0.45", "facecolor": "white", "linewidth": 1.3}
    axes.text(*place, text, size=size, bbox=box, **CENTRED)


def png_of(figure: Any) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    drawn = FigureCanvasAgg(figure)
    drawn.draw()
    picture = Image.frombuffer("RGBA", drawn.get_width_height(), drawn.buffer_rgba()).convert("RGB")
    file = io.BytesIO()
    picture.quantize(128, dither=Image.Dither.NONE).save(file, "png")  # a third of the size
    return file.getvalue()


def forms_of(figure: Any, alt: str) -> dict[str, str]:
    """A figure in each form that a notebook may show, by MIME type."""
    data = base64.b64encode(png_of(figure)).decode()
    # JupyterLab drops the alt text of a bare PNG, so the picture also goes as HTML.
    tag = (
        f'<img src="data:image/png;base64,{data}" alt="{html.escape(alt)}" style="max-width:100%">'
    )
    return {"image/png": data, "text/html": tag, "text/plain": f"Figure: {alt}"}


def show(figure: Any, alt: str, **options: Any) -> Any:
    if not in_notebook():
        return print(f"Figure: {alt}")
    return show_forms(forms_of(figure, alt), alt, **options)


def show_forms(forms: dict[str, str], alt: str, **options: Any) -> Any:
    return show_rich(forms, metadata={"image/png": {"alt": alt}}, **options)
