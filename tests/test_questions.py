"""The ungraded questions: worked by hand, or predicted."""

import numpy as np
import pytest

from qpole import by_hand, predict, reveal
from qpole.checks.questions import ByHand, Prediction
from tests.kit import CURRICULUM

SUM = ByHand(
    "t-sum", "1 / 3?", (0.33, "left"), "Divided.", {(3, "left"): "Flipped."}, "Try.", 0.006
)
GUESS = Prediction("t-guess", "Which?", {"Up": "Not so.", "Down": "Yes."}, "b", "Gravity wins.")
QUESTIONS = [q for lesson in CURRICULUM.lessons.values() for q in lesson.questions]


@pytest.fixture
def said(monkeypatch, capsys):
    monkeypatch.setattr(CURRICULUM, "questions", {q.id: q for q in (SUM, GUESS)})
    return lambda call, *given: call(*given) or " ".join(capsys.readouterr().out.split())


def test_an_answer_by_hand_is_judged_at_once(said):
    assert "in place of None" in said(by_hand, "t-sum", None)
    assert said(by_hand, "t-sum", [np.float32(1 / 3), " Left"]) == "Right. Divided."
    assert said(by_hand, "t-sum", (3.0, "left")) == "Not yet. Flipped."
    assert said(by_hand, "t-sum", 0.33) == said(by_hand, "t-sum", len) == "Not yet. Try."


def test_a_prediction_is_committed_before_its_answer_shows(said):
    assert "Predict first" in said(predict, "t-guess", None)
    assert "Gravity" not in said(reveal, "t-guess") + said(predict, "t-guess", "A")
    assert said(reveal, "t-guess") == "You predicted (a), but it is (b). Not so. Gravity wins."
    assert "no longer" in said(predict, "t-guess", "b") and "(a)" in said(reveal, "t-guess")


def test_the_lessons_questions_are_sound():
    assert len(CURRICULUM.questions) == len(QUESTIONS)
    for question in QUESTIONS:
        if isinstance(question, Prediction):
            assert question.right in question.lettered and all(question.choices.values())
        else:
            assert question.is_right(question.right) and question.wrong
            for result, says in question.wrong.items():
                assert not question.is_right(result) and question.diagnosis(result) == says
