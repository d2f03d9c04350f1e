"""One mistake costs once."""

from collections.abc import Callable, Sequence

from qpole.checks.verdict import Verdict


def judged_fairly(
    attempt: Callable[[Sequence[str]], Verdict], wrong_earlier: Callable[[], list[str]]
) -> Verdict:
    """Judge a piece as it stands; if that fails, with the reference for its wrong helpers.

    `attempt(replace)` probes and judges. `wrong_earlier()` names the earlier pieces that this one
    uses and that fail their own checks.
    """
    verdict = attempt(())
    if verdict.passed or not (wrong := wrong_earlier()):
        return verdict
    verdict = attempt(wrong)
    verdict.replaced = wrong
    return verdict
