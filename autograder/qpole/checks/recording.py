"""Exercises without their answers: the cases, and what the answer and each mistake did on them.

A recording is JSON. Handouts carry it, so every later version must read it.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour, Call, Case, TableUpdate
from qpole.checks.exercise import PUBLIC_SEED, Exercise, Mistake

_KINDS = {"call": Call, "table update": TableUpdate}


class CannotBeRecorded(TypeError):
    """A case needs code, and a recording holds only data."""


class RecordedExercise(Exercise):
    """Its first round of cases is the public one. Any other seed picks one of the rest."""

    def __init__(self, recording: dict[str, Any]) -> None:
        mistakes = [
            Mistake(m["name"], m["says"], [None] * m["examples"], fails_only=m["fails_only"])
            for m in recording["mistakes"]
        ]
        super().__init__(None, lambda rng: [], recording["hints"], recording["id"], mistakes)
        self.gives_index = recording["gives_index"]
        self._rounds: list[list[Case]] = []
        self._records: dict[Case, dict[str, Any]] = {}
        for records in recording["rounds"]:
            self._rounds.append(_cases_from(records))
            self._records.update(zip(self._rounds[-1], records))

    def cases_for(self, seed: int) -> list[Case]:  # type: ignore[override]
        public, *others = self._rounds
        return public if seed == PUBLIC_SEED else others[seed % len(others)]

    def expected(self, case: Case) -> Behaviour:  # type: ignore[override]
        return self._records[case]["expected"]

    def mistaken(  # type: ignore[override]
        self, case: Case, within: Exercise, mistake: Mistake, number: int
    ) -> Behaviour:
        return self._records[case]["mistaken"][mistake.name][number]


def record(exercise: Exercise, seeds: Sequence[int]) -> dict[str, Any]:
    """The public round of an exercise, and a round for each of `seeds`."""

    def mistaken(case: Case, mistake: Mistake) -> list[Behaviour]:
        found = [
            exercise.mistaken(case, exercise, mistake, n) for n in range(len(mistake.examples))
        ]
        # An error quotes lines of the example, which is close to the answer.
        return [{**b, "error": {**b["error"], "lines": []}} if "error" in b else b for b in found]

    def recorded(cases: Sequence[Case]) -> list[dict[str, Any]]:
        return [
            described
            | {"expected": exercise.expected(case)}
            | {"mistaken": {m.name: mistaken(case, m) for m in exercise.mistakes}}
            for case, described in zip(cases, _described(cases))
        ]

    if exercise.score or any(mistake.recognised_by for mistake in exercise.mistakes):
        raise CannotBeRecorded("it has a `score` or a `recognised_by` function")
    return {
        "id": exercise.id,
        "hints": list(exercise.hints),
        "gives_index": exercise.gives_index,
        "mistakes": [
            {
                "name": m.name,
                "says": m.says,
                "examples": len(m.examples),
                "fails_only": m.fails_only,
            }
            for m in exercise.mistakes
        ],
        "rounds": [recorded(exercise.cases_for(seed)) for seed in (PUBLIC_SEED, *seeds)],
    }


def encoded_cases(cases: Sequence[Case]) -> str:
    """The inputs alone, with nothing of what is expected."""
    return json.dumps(_described(cases))


def decoded_cases(text: str) -> list[Case]:
    return _cases_from(json.loads(text))


def _described(cases: Sequence[Case]) -> list[dict[str, Any]]:
    kinds, described = {kind: name for name, kind in _KINDS.items()}, []
    for case in cases:
        if type(case) not in kinds or not isinstance(case, Call):
            raise CannotBeRecorded(f"it has a case of the class {type(case).__name__}")
        base, varied = case.varies or (None, "")
        described.append(
            {
                "kind": kinds[type(case)],
                "arguments": {name: _encoded(value) for name, value in case.arguments.items()},
                "category": case.category,
                "slack": case.slack,
                "varies": [cases.index(base), varied] if base in cases else None,
            }
        )
    return described


def _cases_from(described: list[dict[str, Any]]) -> list[Case]:
    cases: list[Call] = []
    for one in described:
        case = _KINDS[one["kind"]](**{name: _decoded(v) for name, v in one["arguments"].items()})
        case.category, case.slack = one["category"], one["slack"]
        cases.append(case)
    for case, one in zip(cases, described):
        if one["varies"]:
            case.varies = cases[one["varies"][0]], one["varies"][1]
    return list(cases)


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufU":
        return {"numpy": [value.tolist(), value.dtype.str, value.shape]}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return list(map(_encoded, value))
    if type(value) in (tuple, set, dict):
        items = list(value.items() if isinstance(value, dict) else value)
        return {type(value).__name__: _encoded(items)}
    raise CannotBeRecorded(f"one of its arguments is a {type(value).__name__}")


def _decoded(value: Any) -> Any:
    match value:
        case list():
            return list(map(_decoded, value))
        case {"numpy": [items, dtype, shape]}:
            return np.array(items, dtype).reshape(shape)[()]
        case dict():
            [(kind, items)] = value.items()
            return {"tuple": tuple, "set": set, "dict": dict}[kind](_decoded(items))
    return value
