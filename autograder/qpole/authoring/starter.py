"""The working example that a lesson of one's own starts from."""

from nbformat import NotebookNode, v4

from qpole.authoring.scripts import graded, notebook_metadata

_EXERCISES = '''\
"""Exercises for {lesson}. After a change, run `qpole course build {lesson}`.

Students never get this file. They get the cases, the diagnoses and the hints.
"""

from qpole.checks import Call, Exercise, draw
from qpole.checks.quiz import Problem, quiz_on


def {name}(mean, count, reward):
    """Return the mean of `count` rewards and one more, `reward`."""
    return mean + (reward - mean) / (count + 1)


def cases(rng):
    """Small cases come first, since students see the first that fails. The rest use `rng`."""
    small = [Call(mean=2.0, count=3, reward=10.0), Call(mean=5.0, count=0, reward=1.0)]
    drawn = [
        Call(mean=draw(rng, -5, 5, 2), count=int(rng.integers(1, 50)), reward=draw(rng, -5, 5, 2))
        for _ in range(12)
    ]
    return small + drawn


EXERCISE = Exercise(
    {name},
    cases,
    points=2,
    statement="""
    An agent has seen `count` rewards, and their mean is `mean`. Now it gets one more, `reward`.
    Return the new mean. For example, a 10 after three rewards with a mean of 2 makes it 4.
    `count` may be 0.
    """,
    hints=[
        "What do the old rewards add up to?",
        "They add up to `mean` times `count`. The new reward adds to the sum and to the count.",
        "Work out the new sum, and divide it by the new count.",
    ],
)


# A mistake is a wrong answer. Its docstring is what a student who makes it is told.
@EXERCISE.mistake
def halfway(mean, count, reward):
    """The new reward counts as much as all the old ones together. It is only one among them."""
    return (mean + reward) / 2


@EXERCISE.mistake
def old_count(mean, count, reward):
    """This divides by the old number of rewards. There is one more now."""
    return mean + (reward - mean) / count


# Another way to make the same mistake.
@old_count.also
def _(mean, count, reward):
    return (mean * count + reward) / count


# A question for `qpole course quiz {lesson}`. The mistakes above make its wrong choices.
@quiz_on(EXERCISE)
def one_more_reward(rng):
    mean, count, reward = rng.integers(1, 10), rng.integers(2, 6), rng.integers(-10, 30)
    return Problem(
        f"The mean of {{count}} rewards is {{mean}}. One more is {{reward}}. What is the mean now?",
        Call(mean=mean, count=count, reward=reward),
    )
'''


def starter_exercises(lesson: str, name: str) -> str:
    return _EXERCISES.format(lesson=lesson, name=name)


def starter_notebook(lesson: str) -> NotebookNode:
    """A title and a written question. Building adds the exercises between them."""
    title = lesson.lstrip("0123456789_").replace("_", " ").capitalize() or lesson
    question = "## Questions\n\nWhy might an agent want its recent rewards to count for more?"
    answer = (
        "If the task changes, old rewards describe a task that is no longer there.\n\n"
        "**Marking guide**\n\n"
        "- 0.5 points: says that a task can change.\n"
        "- 0.5 points: says that old rewards then mislead."
    )
    _, answer_cell = graded("question-recent", v4.new_markdown_cell(answer), True, points=1)
    cells = [
        v4.new_markdown_cell(f"# {title}\n\nAn agent can keep a mean without keeping its rewards."),
        v4.new_markdown_cell(question),
        answer_cell,
    ]
    return v4.new_notebook(cells=cells, metadata=notebook_metadata(lesson))
