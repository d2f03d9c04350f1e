"""Joining a notebook's IPython, so that whatever goes wrong comes with a next step.

Only what is shown changes. An error is still the same error, and still stops Run All.
"""

import textwrap
from contextlib import suppress
from typing import Any

from qpole.checks.verdict import WIDTH
from qpole.display import is_watched
from qpole.student import cards, tracebacks
from qpole.student.advice import next_step
from qpole.student.history import HISTORY
from qpole.student.scrolling import scroll_back

_HEADING = "\x1b[1mWhat to do\x1b[0m"  # in bold


class Guide:
    def __init__(self, shell: Any) -> None:
        self.shell, self.show_traceback = shell, shell._showtraceback
        self.events = {"pre_run_cell": self.before_cell, "post_run_cell": self.after_cell}

    def attach(self) -> None:
        # Every error passes through this method, syntax errors too, in IPython 7 and later.
        self.shell._showtraceback, self.shell.qpole_guide = self.show_error, self
        for event, callback in self.events.items():
            self.shell.events.register(event, callback)

    def detach(self) -> None:
        self.shell._showtraceback, self.shell.qpole_guide = self.show_traceback, None
        for event, callback in self.events.items():
            self.shell.events.unregister(event, callback)

    def before_cell(self, info: Any) -> None:
        """The warning comes first, so that it is there even if the cell never ends."""
        failed: list[str] = []
        with suppress(Exception):  # a student's objects may raise anything when they are looked at
            failed = HISTORY.failed_pieces_used_by(info.raw_cell, self.shell.user_ns)
        for name in failed:
            cards.show_warning(
                f"**This cell uses `{name}`, which has not passed its check.** Its results may be "
                f"wrong. Go back and fix `{name}`. If this cell does not end, press stop (■)."
            )

    def after_cell(self, result: Any) -> None:
        if result is None or result.info is None:  # the stop button came before the cell began
            return
        error = result.error_before_exec or result.error_in_exec
        cell_id = getattr(result.info, "cell_id", None) or ""  # Colab sends none
        HISTORY.note_cell(result.info.raw_cell, cell_id, error, self.shell.user_ns)
        if error and cell_id and is_watched():
            scroll_back()

    def show_error(self, kind: type, error: BaseException, lines: Any) -> None:
        with suppress(Exception):  # a fault here must never hide the student's own error
            if isinstance(lines, list) and self.shell.InteractiveTB.mode != "Verbose":
                lines = self._rewritten(error, lines)
        self.show_traceback(kind, error, lines)

    def _rewritten(self, error: BaseException, lines: list[str]) -> list[str]:
        if tracebacks.needs_shortening(error) and not hasattr(error, "_render_traceback_"):
            lines = tracebacks.shortened(error)
        if step := next_step(error, self.shell.user_ns):
            return [*lines, "", _HEADING, *textwrap.wrap(step, WIDTH)]
        return lines


def attach(shell: Any) -> None:
    """Give `shell` a guide, in place of any that another copy of qpole has given it."""
    current = getattr(shell, "qpole_guide", None)
    if not isinstance(current, Guide):
        if current:
            current.detach()
        Guide(shell).attach()
