"""The error that users are meant to read, and help in wording it."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches


class UserError(ValueError):
    """Bad input, with its cause in words. The command line shows it without a traceback."""


def printable(text: str) -> str:
    """Text that came from a user's file, made safe to show in a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def odd_character(error: BaseException) -> str:
    """What to do about a character that came with pasted code, if that is what `error` is about."""
    found = re.match(r"invalid .*character.* \(?U\+([0-9A-F]{4,6})", str(error))
    if not isinstance(error, SyntaxError) or not found:
        return ""
    character = chr(int(found[1], 16))
    name = unicodedata.name(character, "unnamed").lower().replace("ideographic s", "full-width s")
    if character.isprintable():
        return (
            f"Line {error.lineno} has the character {character} ({name}), which Python does not "
            "accept. Type it again with an English keyboard layout."
        )
    return (
        f"Line {error.lineno} has an invisible character ({name}), which often comes with pasted "
        "code. Delete that line and type it again, with ordinary spaces."
    )


def described(error: BaseException) -> str:
    """An error's kind and message, on one short line."""
    message = f"{error.msg}, at line {error.lineno}" if isinstance(error, SyntaxError) else error
    return " ".join(f"{type(error).__name__}: {message}".split())[:300].removesuffix(":")


def suggestion(name: str, choices: Sequence[str]) -> str:
    close = get_close_matches(name, choices, 1)
    return f"Did you mean {close[0]}?" if close else f"The choices are {', '.join(choices)}."


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
