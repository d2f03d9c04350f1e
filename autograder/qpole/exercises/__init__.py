"""The built-in course's exercises, one module a lesson."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from qpole.checks.curriculum import Curriculum, Lesson, exercises_in

_PACKAGE = Path(__file__).parents[1]
# A built package carries the notebooks inside it; a checkout keeps them beside it.
HOME = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
_LESSONS = (
    "01_cartpole",
    "02_discretize",
    "03_q_update",
    "04_exploration",
    "05_agent",
    "06_environment",
    "07_evaluation",
    "08_variants",
    "09_debugging",
    "10_capstone",
    "11_planning",
    "12_prediction",
    "13_dyna",
    "14_tiles",
    "15_dqn",
)


def _lesson(name: str) -> Lesson:
    """Lesson `NN_topic`, from the modules called `topic` here and in the folders below."""
    topic, questions = name.partition("_")[2], []
    exercises = exercises_in(import_module(f"{__name__}.{topic}"))
    if find_spec(module := f"{__name__}.mistakes.{topic}"):
        import_module(module)  # each mistake adds itself to its exercise
    if find_spec(module := f"{__name__}.questions.{topic}"):
        questions = import_module(module).QUESTIONS
    return Lesson(name, exercises, HOME, questions, f"{__name__}.quizzes.{topic}")


def _compile_the_sweep() -> None:
    from qpole.experiments.sweeps import sweep
    from qpole.recipe import Recipe

    sweep(Recipe(max_episodes=1), [0])


def _compile_the_car() -> None:
    from qpole.experiments.mountain_car import sweep_mountain_car
    from qpole.recipe import Recipe

    sweep_mountain_car(Recipe(num_bins=(2, 2), ranges=((0, 1), (0, 1))), 1, [0])


def _compile_the_tiles() -> None:
    from qpole.experiments.tile_sweeps import tile_sweep
    from qpole.recipe import Recipe
    from qpole.reference import TileSettings

    settings = TileSettings(Recipe.ranges, (1, 1, 1, 1), num_tilings=1, eta=0.5, gamma=0.9)
    tile_sweep(settings, Recipe(max_episodes=1), [0])


CURRICULUM = Curriculum(
    map(_lesson, _LESSONS),
    warm_ups=dict.fromkeys(("sweep", "explorer", "numba"), _compile_the_sweep)
    | {"sweep_mountain_car": _compile_the_car, "tile_sweep": _compile_the_tiles},
)
