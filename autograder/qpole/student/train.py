"""`qpole train`: the whole program, from the command line."""

from pathlib import Path

from qpole.errors import UserError
from qpole.experiments.playing import greedy_policy
from qpole.pictures import films
from qpole.pictures.training import Watched, curve_figure
from qpole.recipe import Recipe
from qpole.reference import Environment


def train(recipe: Recipe, seed: int, video: Path, plot: Path) -> bool:
    """Train, plot and film. Return whether training reached its goal."""
    films.require_format(video)
    if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"The plot is saved as .png, .svg or .pdf, not as {plot.name!r}.")
    for path in (video, plot):
        path.parent.mkdir(parents=True, exist_ok=True)

    def report(lengths: list[int]) -> None:
        bar = "#" * (40 * lengths[-1] // recipe.max_steps)
        print(f"Episode {len(lengths) - 1:4}: {lengths[-1]:3} steps  {bar}")

    environment = Environment(recipe, seed)
    environment.env = Watched(environment.env, report)
    result = environment.run()
    streak = f"{recipe.streak_goal} successes in a row"
    if result.solved:
        print(f"Success: {streak}, after {len(result.lengths)} episodes.")
    else:
        print(f"Not solved: {len(result.lengths)} episodes passed without {streak}.")

    curve_figure(result.lengths, recipe).savefig(plot)
    frames = films.record(greedy_policy(environment.agent.brain), seed, recipe.max_steps)
    films.save(frames, video)
    print(
        f"The filmed episode was greedy, and lasted {len(frames) - 1} of {recipe.max_steps} steps."
    )
    print(f"Saved the learning curve as {plot} and the film as {video}.")
    return result.solved
