"""Sliders that retrain a hundred agents."""

from functools import lru_cache
from typing import Any

import numpy as np

from qpole.display import in_notebook
from qpole.pictures.canvas import canvas, forms_of, show, show_forms
from qpole.pictures.charts import draw_histograms
from qpole.recipe import Recipe

SEEDS = range(100)
# Training stops here, which keeps even a hopeless recipe quick to redraw.
MAX_EPISODES = 500
_READY = "If the title does not follow the sliders, run this cell again."


@lru_cache(256)
def _episodes(
    eta: float, gamma: float, epsilon_start: float, bins: int, mirror: bool
) -> np.ndarray:
    from qpole.experiments.sweeps import sweep

    recipe = Recipe(
        (bins,) * 4,
        eta=eta,
        gamma=gamma,
        epsilon_start=epsilon_start,
        mirror=mirror,
        max_episodes=MAX_EPISODES,
    )
    return sweep(recipe, SEEDS).episodes


DEFAULTS: dict[str, Any] = {
    "eta": Recipe.eta,
    "gamma": Recipe.gamma,
    "epsilon_start": Recipe.epsilon_start,
    "bins": Recipe.num_bins[0],
    "mirror": Recipe.mirror,
}


# JupyterLab shows a saved widget as an error once its kernel has gone. This hides that error.
_HIDE_LOST_WIDGET = """<style>
.jp-OutputArea-child:has(+ * .qpole-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) {
  display: none;
}
</style>"""
# This is inside the widget, so the still figure is hidden only while the widget is there.
_HIDE_STILL = """<style class="qpole-live">
.qpole-still {display: none}
.jp-OutputArea:not(:has(.qpole-live)) .qpole-still {display: block}
</style>"""


def named(settings: dict[str, Any]) -> str:
    mirroring = "mirrored" if settings["mirror"] else "not mirrored"
    numbers = "η = {eta:g}, γ = {gamma:g}, first ε = {epsilon_start:g}, {bins} bins"
    return f"{numbers.format(**settings)}, {mirroring}"


def drawn(settings: dict[str, Any]) -> tuple[Any, str]:
    """The figure for `settings`, and its alt text."""
    runs = {"default": _episodes(**DEFAULTS), "yours": _episodes(**settings)}
    groups = {f"{name}: median {np.median(found):g}": found for name, found in runs.items()}
    figure, axes = canvas(size=(7, 3))
    figure.set_layout_engine("none")  # working the margins out would double the drawing time
    axes.set_position((0.09, 0.17, 0.89, 0.72))
    draw_histograms(axes, groups, np.arange(0, MAX_EPISODES + 21, 20))
    axes.set(
        xlabel=f"episodes until the stop (the last bar: {MAX_EPISODES} or more)", ylabel="seeds"
    )
    axes.set_title(f"Yours: {named(settings)}", fontsize="medium")
    axes.locator_params("y", integer=True)
    alt = f"Histograms of the episodes that {len(SEEDS)} seeds need; {'; '.join(groups)}."
    return figure, alt


def redraw(settings: dict[str, Any]) -> str:
    """The figure for `settings`, as HTML."""
    figure, alt = drawn(settings)
    return forms_of(figure, f"{alt} Yours: {named(settings)}.")["text/html"]


def explorer() -> None:
    """Show the sliders and their figure. Where widgets do not run, a still figure stands in."""
    figure, alt = drawn(DEFAULTS)
    if not in_notebook():
        return show(figure, alt)
    forms = forms_of(figure, alt)
    _show_sliders()
    forms["text/html"] = (
        f'{_HIDE_LOST_WIDGET}<div class="qpole-still">{forms["text/html"]}'
        "<p>To get the sliders, run the cells above and then this one.</p></div>"
    )
    show_forms(forms, alt)


def _show_sliders() -> None:
    import ipywidgets as widgets
    from IPython.display import display

    look = {
        "continuous_update": False,
        "style": {"description_width": "9em"},
        "layout": {"width": "32em"},
    }
    controls = {
        "eta": widgets.FloatSlider(
            min=0.05, max=1, step=0.05, description="learning rate η", **look
        ),
        "gamma": widgets.FloatSlider(min=0.5, max=1, step=0.01, description="discount γ", **look),
        "epsilon_start": widgets.FloatSlider(
            min=0, max=1, step=0.05, description="first ε", **look
        ),
        "bins": widgets.IntSlider(min=2, max=10, description="bins per variable", **look),
        "mirror": widgets.Checkbox(description="mirror each update"),
    }

    # The figure is a widget too, so that a reloaded page gets the current one from the kernel.
    picture, status = widgets.HTML(redraw(DEFAULTS)), widgets.HTML(_READY)

    def changed(_: object) -> None:
        status.value = f"Training {len(SEEDS)} agents…"
        try:
            picture.value = redraw({name: control.value for name, control in controls.items()})
        finally:
            status.value = _READY

    for name, control in controls.items():
        control.value = DEFAULTS[name]
        control.observe(changed, "value")
    display(widgets.VBox([*controls.values(), picture, status, widgets.HTML(_HIDE_STILL)]))
