"""IPython as a notebook's kernel has it, but with nobody watching and no shell commands."""

import builtins
import re
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from types import CodeType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from qpole.checks.guard import AskedForInput, Nowhere, refuse_input
from qpole.checks.observing import describe_error
from qpole.grader.protocol import CellReport

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
SCRIPTS = ("script", "bash", "sh", "perl", "ruby", "python", "python2", "python3", "pypy", "cmd")
# What a cell can meet here though it met nothing on the student's own computer.
_OF_OUR_MAKING = (ImportError, OSError, EOFError, AskedForInput)
_ESCAPE = re.compile(r"[%!?]|^\s*[,;/]")


class _Transformer(TransformerManager):
    """IPython's own, but it does not split a cell into tokens that can hold no magic."""

    def do_token_transforms(self, lines: list[str]) -> list[str]:
        may_have_magic = any(map(_ESCAPE.search, lines))
        return super().do_token_transforms(lines) if may_have_magic else lines


class NotebookShell(InteractiveShell):
    """Runs cells, and remembers how each ended in place of showing it."""

    _error: BaseException | None = None
    _depth = 0
    _unavailable: frozenset[str] = frozenset()  # the names in statements that could not run

    @classmethod
    def started(cls, folder: str) -> "NotebookShell":
        """The process's one shell, which takes over `__main__` and the standard streams."""
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain"]  # figures are not rendered
        sys.stdout, sys.stderr = Nowhere(), Nowhere()
        builtins.input = refuse_input  # type: ignore[assignment]
        sys.breakpointhook = lambda *_, **__: None
        shell = cls.instance(config=config, ipython_dir=folder)
        shell.input_transformer_manager = _Transformer()
        for name in INSTALLERS:
            shell.register_magic_function(lambda line: None, "line", name)
        for name in SCRIPTS:
            shell.register_magic_function(lambda line, cell: None, "cell", name)
        return shell

    def run_notebook_cell(
        self,
        source: str,
        announce: Callable[[int, int], None],
        left_out: Collection[int] = (),
        carry_on: bool = False,
    ) -> CellReport:
        """Run a cell, and return how it ended as plain data.

        `announce` is told the number and line of each top-level statement. One in `left_out` is not
        run. With `carry_on`, neither that nor an error of our making ends the cell.
        """
        self._announce, self._left_out, self._carry_on = announce, left_out, carry_on
        self._error, self._cut_short, self._statement = None, False, 0
        stderr = sys.stderr
        if isinstance(stderr, Nowhere):
            stderr.written = False
        # With store_history, IPython would also format every traceback, which is slow.
        assert self.history_manager
        self.history_manager.store_inputs(self.execution_count, source)
        result = self.run_cell(source).result
        self.execution_count += 1
        error, self._error = self._error, None
        return {
            "error": describe_error(error) if error else None,
            "cut_short": self._cut_short,
            "stderr": getattr(stderr, "written", False),
            "result": repr(result)[:100] if isinstance(result, int | float) else None,
        }

    async def run_code(self, code_obj: CodeType, result: Any = None, **options: Any) -> bool:
        """Run one top-level statement, and return whether the cell ends here."""
        if not self._depth:
            self._statement += 1
            if self._statement in self._left_out:
                return self._ends_without(code_obj)
            self._announce(self._statement, next((n for *_, n in code_obj.co_lines() if n), 1))
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, **options)
        finally:
            self._depth -= 1
        error = self._error
        follows = isinstance(error, NameError) and error.name in self._unavailable
        if failed and (follows or isinstance(error, _OF_OUR_MAKING)):
            return self._ends_without(code_obj)
        return failed

    def _ends_without(self, statement: CodeType) -> bool:
        self._unavailable |= set(statement.co_names)
        self._cut_short = True
        return not self._carry_on

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile the cell one more time to find out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        self._error = (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        self.user_ns["_exit_code"] = 0

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList | str:
        return SList() if split else ""

    def ask_exit(self) -> None:
        """`exit()` lets its cell finish, as in a kernel."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window, so no event loop is needed."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython 9 would keep all that is printed in memory."""
        return nullcontext()
