"""How a cell ended, and what an instructor's own test earns by that."""

from contextlib import suppress
from dataclasses import dataclass

from qpole.checks.slips import SLIPS, slip_of_error
from qpole.checks.verdict import Verdict
from qpole.grader.protocol import Reply
from qpole.grader.session import Died
from qpole.grader.template import Test


@dataclass(frozen=True)
class Ending:
    error_type: str = ""
    error: str = ""  # in words
    line: str = ""  # the cell's line that led to the error
    cut_short: bool = False  # by something that the student need not have met
    stderr: bool = False  # whether it wrote there
    result: str | None = None  # its last value, if that is a number

    @classmethod
    def of(cls, reply: Reply) -> "Ending":
        """A worker's account of a cell. Raises Died if it is not one."""
        try:
            kind = said = line = ""
            if error := reply["error"]:
                kind, slip = str(error["type"]), slip_of_error(error)
                said = SLIPS[slip] if slip else f"{kind}: {error['message']}".removesuffix(": ")
                line = next((str(text) for _, _, text in error["lines"]), "")
            result = reply["result"] and str(reply["result"])
            return cls(kind, said[:400], line[:200], reply["cut_short"], reply["stderr"], result)
        except (TypeError, ValueError, LookupError, AttributeError):
            raise Died from None

    @classmethod
    def stopped(cls, slip: str) -> "Ending":
        return cls("Stopped", SLIPS[slip], cut_short=True)


def own_test_verdict(test: Test, ending: Ending, stderr_fails: bool) -> Verdict:
    """By nbgrader's rules, with the cause of a failure as its evidence."""
    verdict = Verdict(test.cell.grade_id, diagnosis="Your instructor's test did not pass.")
    if ending.error:
        verdict.evidence = [("Raised", ending.error)]
        if ending.line:
            verdict.evidence.append(("At", ending.line))
    elif ending.stderr and stderr_fails:
        verdict.evidence = [("Cause", "It wrote to stderr, as a warning does. That scores zero.")]
    else:
        verdict = Verdict(test.cell.grade_id, passed=True, credit=1.0)
        if ending.result and test.points:
            with suppress(ValueError):  # it is not written as a plain number
                if 0 <= float(ending.result) < test.points:
                    verdict.credit = float(ending.result) / test.points
    return verdict
