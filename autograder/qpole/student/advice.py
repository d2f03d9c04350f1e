"""The next step after each kind of error, in plain words."""

import re
from collections.abc import Sequence
from dataclasses import FrozenInstanceError
from difflib import get_close_matches

from qpole.checks.curriculum import built_in
from qpole.checks.verdict import CheckFailed
from qpole.errors import odd_character
from qpole.student.history import HISTORY, Variables
from qpole.student.tracebacks import frames_below, needs_shortening, own_frames, package_of, text_of

_RUN_ABOVE = "choose Run > Run All Above Selected Cell (in Colab, Runtime > Run before)"
_RAISE = "`raise NotImplementedError()`"
_TUTOR_CALL = re.compile(r"(check|hint|explain|score)\(\) (missing|takes|got)")
_EXAMPLES = {
    "check": 'check("bins", bins)',
    "hint": 'hint("bins")',
    "explain": 'explain("bins")',
    "score": "score(my_recipe)",
}
# Answers are kept short for students to read, so they do not test their arguments.
_NEEDS = {
    "median_interval": "at least 8 values, so use 8 seeds or more",
    "evaluate": "at least one seed",
    "moving_average": "a whole number, 1 or more, for its window",
}


def next_step(error: BaseException, variables: Variables) -> str:
    """What to do about `error`, or nothing if there is nothing to add to it."""
    match error:
        case CheckFailed():
            return ""
        case KeyboardInterrupt():
            return (
                "You stopped this cell, so its work is unfinished. Run it again to start over. "
                "If it never ends, look near the lines above for a loop that cannot stop."
            )
        case RecursionError():
            return (
                "A function called itself too many times. Look near the lines above for a call "
                "that never ends. If the input is only long, write a loop in place of that call."
            )
        case SyntaxError() if not own_frames(error):
            fix = odd_character(error) or "Fix the marked line, or the line before it."
            return f"Python could not read this cell, so none of it ran. {fix} Then run it again."
        case NotImplementedError() if own_frames(error) and not frames_below(error):
            return _after_unwritten(error)
        case NameError(name=str(name)) if not frames_below(error):
            return _after_unknown_name(error, name, variables)
        case TypeError() if call := _TUTOR_CALL.match(str(error)):
            return f"Call it as in {_EXAMPLES[call[1]]}, and run this cell again."
    return _after_call(error)


def is_importable(name: str) -> bool:
    """Whether `name` is an exercise whose answer a later lesson may take from the reference."""
    from qpole import reference  # loads Gymnasium, which a starting kernel need not wait for

    return name in built_in().exercises and hasattr(reference, name)


def how_to_import(names: Sequence[str]) -> str:
    line = f"from qpole.reference import {', '.join(names)}"
    return f"Put `{line}` at the top of your cell, and run that cell again."


def _after_unwritten(error: NotImplementedError) -> str:
    name = own_frames(error)[-1][0].f_code.co_qualname
    if name == "<module>":
        return f"Write your answer in this cell, and delete the line {_RAISE}. Then run it again."
    return (
        f"`{name}` still has the line {_RAISE}. Go up to its cell, and put your code in place of "
        "that line. Run that cell and its check, and then come back to this one."
    )


def _after_unknown_name(error: NameError, name: str, variables: Variables) -> str:
    if old := HISTORY.outdated(name):
        return f"The cell that defines `{name}` {old.cause}. Fix and run that cell, then this one."
    if not any(_is_from_course(value) for value in variables.values()):
        return (
            "Have you just come back, or restarted the kernel? Python has then forgotten "
            "everything, though the old outputs are still on the page. Click this cell, and "
            f"{_RUN_ABOVE}. Then run this cell again."
        )
    frame, line = own_frames(error)[-1]
    if len(name) == 1 and text_of(frame, line).startswith("predict("):
        return f'Put the letter in quotes, as in "{name}", and run this cell again.'
    known = [known for known in (*frame.f_locals, *variables) if not known.startswith("_")]
    close = get_close_matches(name, [other for other in known if other != name], 1, cutoff=0.8)
    otherwise = f"Or did you mean `{close[0]}`?" if close else "If not, check its spelling."
    if is_importable(name):
        otherwise = f"If it is from another lesson, import it. {how_to_import([name])}"
    return (
        f"If a cell above defines `{name}`, that cell has not run since Python started: click this "
        f"cell, and {_RUN_ABOVE}. {otherwise}"
    )


def _is_from_course(value: object) -> bool:
    """Whether it is qpole itself, or a function or class from it."""
    names = (getattr(value, name, None) for name in ("__module__", "__name__"))
    return any(isinstance(name, str) and name.partition(".")[0] == "qpole" for name in names)


def _after_call(error: BaseException) -> str:
    """The next step after an error in a call of the course's code, or of Gymnasium's."""
    below = frames_below(error)
    ours = [frame for frame in below if package_of(frame) == "qpole"]
    if ours and isinstance(error, FrozenInstanceError):
        return "A recipe never changes. Make an altered copy, as in replace(recipe, eta=0.1)."
    for frame in ours:
        if needs := _NEEDS.get(frame.f_code.co_name):
            return f"`{frame.f_code.co_name}` needs {needs}. Then run this cell again."
    if ours and ours[-1] is below[-1] and text_of(ours[-1], ours[-1].f_lineno).startswith("raise"):
        return "Correct what the message names, and run this cell again."
    if not needs_shortening(error):
        return ""
    return (
        "Look at the last line shown above, and at the values that it uses. Fix it, and run the "
        "cell that it is in. If that is another cell, then run this one again."
    )
