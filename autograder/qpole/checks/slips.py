"""Slips of Python, which look the same in every exercise."""

import re

from qpole.checks.observing import Raised

SLIPS = {
    "no-return": "This gives back None. A function gives back its result only with `return`, on "
    "every path through it; printing the result is not the same.",
    "wrong-shape": "This gives back a different kind of thing from the one asked for. Compare the "
    "two below: is it one number, a flat sequence of numbers, or something else?",
    "wrong-type": "The numbers are right, but they do not come in the type that the exercise asks "
    "for. Later code relies on that type.",
    "wrong-signature": "The check could not call this the way the exercise describes. Keep the "
    "parameters of the `def` line as they were given, in the same order.",
    "missing-self": "A `self` is missing. Every method takes `self` first, and whatever the object "
    "should remember is stored and read as `self.something`.",
    "changed-argument": "This changes something that it was only meant to read. The caller still "
    "needs it as it was, so work on a copy or build something new.",
    "ignores-rng": "The randomness here does not all come from the `rng` that was passed in, so a "
    "run cannot be repeated. Do not use `np.random`, `random` or a generator of your own.",
    "not-repeatable": "The same call gave two different results. Something is remembered between "
    "calls or drawn at random, but the result should depend on the arguments alone.",
    "ignored-argument": "Changing an argument makes no difference to the result here, though it "
    "should. Follow that argument from the `def` line to the result.",
    "notebook-variable": "This reads a variable of the notebook, which keeps whatever some cell "
    "left in it. What a function needs comes from its arguments, and in a class also from `self`.",
    "raise-left": "The line `raise NotImplementedError()` is still there, and Python reaches it. "
    "It only marks where your code goes, so delete it once your code is complete.",
    "rng-unused": "This makes the same choice every time, and never draws from the `rng` that was "
    "passed in. A generator that is made inside with a fixed seed starts again on every call.",
    "return-in-loop": "A `return` is inside the loop, so the function ends in the loop's first "
    "round.",
    "position-for-value": "This uses the position of the largest value where the value itself is "
    "needed.",
    "value-for-position": "This uses the largest value where its position is needed.",
    "shared-rows": "`*` on a list does not copy what is in it. So `[[]] * 3` holds one inner list "
    "three times, and a change to one row shows in all of them. Make each row separately.",
    "second-name": "`=` does not copy an array or a list. It gives the same one a second name, so "
    "a change through either name shows in both.",
    "default-remembered": "A default value in a `def` line is made only once. So what one call "
    "puts into it is still there in the next call. Make it inside the function.",
    "variable-remembered": "This fills a variable that is made outside the function. So what one "
    "call puts into it is still there in the next call. Make it inside the function.",
    "zero-is-false": "A number is used as a condition, and Python counts 0 as false, just like "
    "None. To ask whether a value is missing, use `is None`.",
    "integer-array": "An array that is made from whole numbers can hold only whole numbers. To "
    "store fractions in it, make it from floats.",
    "borrowed": "This uses the reference's own answer. Write the piece yourself.",
    "endless": "This was still running at the time limit, so it was stopped. Look for a loop whose "
    "condition never becomes false.",
    "calls-itself": "This calls itself. A recursion needs a case that ends it. And in a method, "
    "`self.name(...)` is that same method again: the function of that name takes no `self.`.",
    "asks-for-input": "This waits for someone to type, with `input()`. Everything that it needs "
    "arrives in its arguments.",
    "exits": "This calls `exit()`, which ends the whole program. To leave a function, `return`.",
    "out-of-memory": "This used more memory than is allowed. Look for a list or array that keeps "
    "growing, or a size that is far larger than you meant.",
    "crashed": "Python itself stopped while this was running, so there was no result to check.",
    "too-much-output": "This wrote far more to files than is allowed, so it was stopped.",
    "too-many-processes": "This started more threads or processes than is allowed.",
}
_BY_TYPE = {
    "Borrowed": "borrowed",
    "OutOfTime": "endless",
    "AskedForInput": "asks-for-input",
    "RecursionError": "calls-itself",
    "SystemExit": "exits",
    "MemoryError": "out-of-memory",
}
_BAD_CALL = re.compile(r"takes .*(positional argument|no arguments)|missing \d+ required")


def slip_of_error(error: Raised) -> str | None:
    if error["type"] == "Died":  # the grader's word for a worker that gave no reply
        return error["message"] if error["message"] in SLIPS else "crashed"
    if error.get("leftover"):
        return "raise-left"
    if error["self"]:
        return "missing-self"
    if error["type"] == "TypeError" and not error["lines"] and _BAD_CALL.search(error["message"]):
        return "wrong-signature"
    for place, _, text in error["lines"][-1:]:
        if error["type"] == "TypeError" and f"self.{place.rpartition('.')[2]}(" in text:
            return "calls-itself"
    return _BY_TYPE.get(error["type"])


def error_rows(error: Raised) -> list[tuple[str, str]]:
    rows = []
    if error["type"] not in _BY_TYPE and error["type"] not in ("Stopped", "Died"):
        rows.append(("Raised", f"{error['type']}: {error['message']}".removesuffix(": ")))
    places = [
        f"line {line}, in {name}: {text[:200]}".removesuffix(": ")
        for name, line, text in error["lines"]
    ]
    if places:
        rows.append(("At", "\n".join(places)))
    return rows
