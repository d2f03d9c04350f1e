"""What a student calls for a lesson's ungraded questions. These never raise, or stop Run All."""

import textwrap
from typing import Any, TypeVar

from qpole.checks.curriculum import built_in
from qpole.checks.questions import ByHand, Prediction
from qpole.checks.verdict import WIDTH
from qpole.errors import UserError, suggestion

Kind = TypeVar("Kind", ByHand, Prediction)
_predicted: dict[str, str] = {}
_revealed: set[str] = set()


def by_hand(question_id: str, answer: Any = None) -> None:
    """Say at once whether a result that you worked out on paper is right."""
    question = _find(question_id, ByHand)
    if answer is None:
        _say("Work it out on paper. Put your answer in place of None, and run this cell again.")
    elif question.is_right(answer):
        _say(f"Right. {question.why}")
    else:
        _say(f"Not yet. {question.diagnosis(answer)}")


def predict(question_id: str, choice: str | None = None) -> None:
    """Commit to what you think that an experiment will show."""
    choices, letter = _find(question_id, Prediction).lettered, str(choice).strip("()., ").lower()
    if question_id in _revealed:
        _say("You have seen the result, so your prediction can no longer change.")
    elif letter in choices:
        _predicted[question_id] = letter
        _say(f"You predict ({letter}). Now run the experiment.")
    else:
        letters = ", ".join(f'"{letter}"' for letter in choices)
        _say(
            f"Predict first: put one of {letters} in place of {choice!r}, and run this cell again."
        )


def reveal(question_id: str) -> None:
    """Reply to your prediction, and explain the result."""
    question = _find(question_id, Prediction)
    if question_id not in _predicted:
        return _say("Make your prediction above. Then run this cell again, for the explanation.")
    _revealed.add(question_id)
    letter = _predicted[question_id]
    result = "and you were right" if letter == question.right else f"but it is ({question.right})"
    _say(f"You predicted ({letter}), {result}. {question.choices[question.lettered[letter]]}")
    print()
    _say(question.outcome)


def _find(question_id: str, kind: type[Kind]) -> Kind:
    known = {name: q for name, q in built_in().questions.items() if isinstance(q, kind)}
    if question_id not in known:
        hint = suggestion(str(question_id), list(known))
        raise UserError(f"There is no such question as {question_id!r}. {hint}")
    return known[question_id]


def _say(text: str) -> None:
    print(textwrap.fill(text, WIDTH))
