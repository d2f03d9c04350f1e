"""Lesson 09: cases and hints."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour, Call, Case, Mismatch, Piece, draw
from qpole.checks.exercise import Exercise
from qpole.exercises import discretize, exploration, q_update


def _table_pairs(rng: np.random.Generator) -> list[Case]:
    def case(size: float) -> Call:
        before = draw(rng, 0, 1, 2, int(rng.integers(2, 12)), int(rng.integers(1, 5)))
        moved = rng.choice([0, 0, 0, -1, 1], before.shape)
        return Call(before=before, after=before + size * moved)

    before = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]])
    afters = [before + [[0, 0], [1, -1], [0, -2], [0, 3]], before.copy(), before + 1]
    small = [Call(before=before, after=after) for after in afters]
    nudged = Call(before=np.zeros((2, 2)), after=np.array([[0, 1e-12], [0, 0]]))
    return [*small, *(case(0.25) for _ in range(16)), nudged, *(case(2.0**-40) for _ in range(4))]


CHANGED_ROWS = Exercise(
    reference.changed_rows,
    _table_pairs,
    hints=(
        "What does `!=` give when both sides are arrays of the same shape?",
        "An array of True and False, one per cell. A row has changed if any of its cells has, "
        "and `any` can work along one axis.",
        "Compare the tables, reduce each row to one truth value, and count the true ones.",
    ),
)


class _Diagnosis(Case):
    INNOCENT = ("updatenevercalled", "fallneverpunished")
    LOOK_AT = {
        "A": "how often it leaves the best action",
        "B": "how many rows it gives to random play",
        "C": "the range of its values",
        "D": "the gap between the two actions in a row",
    }

    def describe(self, name: str) -> str:
        return name

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        if piece is None:
            raise NotImplementedError
        named = piece.items() if isinstance(piece, Mapping) else ()
        seen["faults"] = {_letters(patient).upper(): _letters(fault) for patient, fault in named}

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["faults"].keys() != right["faults"].keys():
            wanted = f"a dictionary with the keys {', '.join(right['faults'])}"
            keys = ", ".join(list(seen["faults"])[:8])
            return Mismatch(wanted, f"the keys {keys}" if keys else "no such keys")
        for patient, fault in right["faults"].items():
            if seen["faults"][patient] != fault:
                listed = seen["faults"][patient] in (*right["faults"].values(), *self.INNOCENT)
                return Mismatch(
                    f"the suspect that explains {self.LOOK_AT[patient]}",
                    "one that does not" if listed else "a name that is not in the list",
                    where=f"patient {patient}",
                )
        return None


def _letters(text: Any) -> str:
    return "".join(filter(str.isalpha, str(text)[:100].lower()))


MY_DIAGNOSIS = Exercise(
    reference.my_diagnosis,
    lambda rng: [_Diagnosis()],
    id="my_diagnosis",
    origin="qpole.reference.debugging.my_diagnosis",
    hints=(
        "For each patient, which one number is furthest from the healthy agent's?",
        "Each number tests one part. Rows changed tests the state index, the values and the "
        "gap test the update, and the share of non-greedy actions tests exploration.",
        "For each suspect, calculate the most that it allows: how many rows can summed digits "
        "reach? How often does a fixed epsilon of 0.5 leave the best action? Match those numbers.",
    ),
)


MENDED_UPDATE = replace(
    q_update.UPDATE_Q_TABLE,
    id="mended_update",
    hints=(
        "A reward arrives only on the last step. How should it reach the step before?",
        "Through the value of the state that the step led to. Which arguments does the broken "
        "code never use?",
        "Copy the body, and make it look ahead in the next state's row.",
    ),
)


MENDED_CHOICE = replace(
    exploration.DECIDE_ACTION,
    id="mended_choice",
    hints=(
        "What does the broken code do when epsilon is almost 0?",
        "Late in training epsilon is tiny, so whatever happens with probability epsilon almost "
        "never happens. That should be the random action.",
        "Copy the body, and swap the two outcomes of the draw.",
    ),
)


MENDED_INDEX = replace(
    discretize.STATE_INDEX,
    id="mended_index",
    hints=(
        "Work out the broken code's weights for sizes (6, 6, 6, 6), then for (8, 8, 4, 2).",
        "A digit's weight should be the product of the sizes before it. That is a power only "
        "when they are all equal.",
        "Keep a running weight, and multiply it by each size after you have used it.",
    ),
)
