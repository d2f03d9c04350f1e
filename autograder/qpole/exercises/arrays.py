"""A case for functions that must return NumPy arrays, since later cells index with them."""

from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour, Call, Mismatch, Piece


class ArrayCall(Call):
    """Call a function that returns an array or several, and compare their types as well."""

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        def noting_the_type(*arguments: Any) -> Any:
            result = piece(*arguments)
            seen["type"] = self.type_of(result)
            return result

        super().observe(noting_the_type, seen)

    def type_of(self, result: Any) -> str:
        if isinstance(result, np.ndarray):
            return "a NumPy array"
        if isinstance(result, list | tuple):
            others = [one for one in result if not isinstance(one, np.ndarray)]
            if not others:
                return "several NumPy arrays"
            if isinstance(others[0], list | tuple):
                kind = f"{type(others[0]).__name__}s"
                return (
                    kind if len(others) == len(result) else f"a mixture of NumPy arrays and {kind}"
                )
        return f"a {type(result).__name__}"

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        mismatch = super().compare(seen, right)
        if mismatch is None and seen["type"] != right["type"]:
            return Mismatch(right["type"], f"the right numbers, in {seen['type']}", "wrong-type")
        return mismatch

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        if super().compare(seen, example):
            return False
        # The type counts only for a mistake whose numbers are right and whose type is wrong.
        return example["type"] == right["type"] or seen["type"] == example["type"]


class IndexCall(ArrayCall):
    """Call a function that returns an array of row numbers, which floats cannot be."""

    def type_of(self, result: Any) -> str:
        if not isinstance(result, np.ndarray):
            return super().type_of(result)
        whole = np.issubdtype(result.dtype, np.integer)
        return "a NumPy array of integers" if whole else "a NumPy array of floats"
