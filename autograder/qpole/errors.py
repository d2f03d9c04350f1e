"""The error that users are meant to read, and help in wording it."""

from collections.abc import Sequence
from difflib import get_close_matches


class UserError(ValueError):
    """Bad input, with its cause in words. The command line shows it without a traceback."""


def printable(text: str) -> str:
    """Text that came from a user's file, made safe to show in a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def suggestion(name: str, choices: Sequence[str]) -> str:
    close = get_close_matches(name, choices, 1)
    return f"Did you mean {close[0]}?" if close else f"The choices are {', '.join(choices)}."


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
