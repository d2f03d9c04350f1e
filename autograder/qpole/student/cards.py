"""The coloured cards that a notebook shows. They suit light themes and dark ones."""

import re
from collections.abc import Collection, Sequence
from html import escape

from qpole.display import is_watched, show_rich

GREEN, AMBER = "0,158,115", "230,159,0"  # red, green and blue


def show_pass(exercises: Sequence[str], passed: Collection[str], scored: bool) -> None:
    """Show how far through its `exercises` a lesson is. A `scored` pass earns no points yet."""
    left = [name for name in exercises if name not in passed]
    if left:
        headline = f"{len(exercises) - len(left)} of {len(exercises)} in this lesson done."
        step = f"Next: `{left[0]}`."
    else:
        headline = "Well done! Every check in this lesson passes."
        step = "Go on to the end, answer the written questions, and save."
    if scored:
        headline = "This keeps to the rules."
        step = f"Your points are below, and you may try as often as you like. {step}"
    if not is_watched():
        return print(headline, step)
    badges = " ".join(_badge(name, name in passed) for name in exercises)
    body = f"<b>{headline}</b> {_marked_up(step)}<br>{badges}"
    show_rich({"text/html": _card(GREEN, body), "text/plain": f"{headline} {step}"})


def show_warning(text: str) -> None:
    """Show `text`, which may have `code` and **bold** words in it."""
    plain = text.replace("**", "")
    if not is_watched():
        return print(plain)
    show_rich({"text/html": _card(AMBER, _marked_up(text)), "text/plain": plain})


def _badge(name: str, passed: bool) -> str:
    if passed:
        sign, look = "✓", "background-color:#00785a;color:#fff;border:1px solid #00785a"
    else:
        sign, look = "○", "border:1px solid #888"
    shape = "display:inline-block;margin:6px 2px 2px 0;padding:0 10px;border-radius:12px"
    return f'<span style="{shape};{look}">{sign} {escape(name)}</span>'


def _card(colour: str, body: str) -> str:
    look = f"border-left:5px solid rgb({colour});background-color:rgba({colour},0.12)"
    return f'<div style="{look};padding:8px 14px;margin:4px 0;line-height:1.6">{body}</div>'


def _marked_up(text: str) -> str:
    """HTML for text that has `code` and **bold** words in it."""
    text = re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)
