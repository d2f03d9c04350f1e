"""Sliders that retrain a hundred agents."""

import uuid
from functools import lru_cache
from typing import Any

import numpy as np

from qpole.display import in_notebook
from qpole.pictures.canvas import canvas, show
from qpole.pictures.charts import draw_histograms
from qpole.recipe import Recipe

SEEDS = range(100)
# Training stops here, which keeps even a hopeless recipe quick to redraw.
MAX_EPISODES = 500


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


def redraw(settings: dict[str, Any], **options: Any) -> None:
    runs = {"default": _episodes(**DEFAULTS), "yours": _episodes(**settings)}
    groups = {f"{name}: median {np.median(found):g}": found for name, found in runs.items()}
    figure, axes = canvas(size=(7, 2.8))
    figure.set_layout_engine("none")  # working the margins out would double the drawing time
    axes.set_position((0.09, 0.18, 0.89, 0.79))
    draw_histograms(axes, groups, np.arange(0, MAX_EPISODES + 21, 20))
    axes.set(
        xlabel=f"episodes until the stop (the last bar: {MAX_EPISODES} or more)", ylabel="seeds"
    )
    axes.locator_params("y", integer=True)
    alt = f"Histograms of the episodes that {len(SEEDS)} seeds need; {'; '.join(groups)}."
    show(figure, alt, **options)


def explorer() -> None:
    """The figure is an ordinary output, so it stays where widgets do not run."""
    name = uuid.uuid4().hex
    if in_notebook():
        _show_sliders(name)
    redraw(DEFAULTS, display_id=name)


def _show_sliders(figure_name: str) -> None:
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

    def changed(_: object) -> None:
        settings = {name: control.value for name, control in controls.items()}
        redraw(settings, display_id=figure_name, update=True)

    for name, control in controls.items():
        control.value = DEFAULTS[name]
        control.observe(changed, "value")
    display(widgets.VBox(list(controls.values())))
