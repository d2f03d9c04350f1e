"""What runs beside a student's code: it is sent cells and seeds, and replies with plain data."""

import base64
import json
import os
import signal
import site
import sys
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import IO

import cloudpickle

from qpole.checks import handouts, policy
from qpole.checks.policy import LocalAnswer
from qpole.checks.recording import decoded_cases
from qpole.checks.verdict import Verdict
from qpole.grader.protocol import HOME, POSITION, CellReport, Order, Reply
from qpole.grader.shell import NotebookShell


class Worker:
    def __init__(
        self, shell: NotebookShell, order: Order, requests: IO[bytes], replies: IO[bytes]
    ) -> None:
        self.shell, self.order, self.requests, self.replies = shell, order, requests, replies
        self.encode, self.decode = json.JSONEncoder(default=str).encode, json.JSONDecoder().decode
        self.answers: list[LocalAnswer] = []  # the grader knows each by its place here
        self.in_cell = False
        # The grader reads this only after a stop, so a statement costs it no message.
        self.position = Path(order.folder, POSITION).open("wb", buffering=0)  # noqa: SIM115
        self.examine_here, policy.examine = policy.examine, self._examine
        signal.signal(signal.SIGINT, self._stop_button)
        self._move_in()

    def _move_in(self) -> None:
        home = tempfile.tempdir = str(Path(self.order.folder, HOME))
        os.environ.update(self.order.environment, HOME=home, TMPDIR=home)
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")  # for pygame's windows
        os.chdir(self.order.directory)
        # As in a kernel, the student's modules come after the standard library's.
        packages = [at for at, path in enumerate(sys.path) if path in site.getsitepackages()]
        sys.path.insert(min(packages, default=len(sys.path)), "")
        sys.dont_write_bytecode = True  # a file rewritten within a second would be taken as old

    def send(self, message: Reply) -> None:
        self.replies.write(self.encode(message).encode() + b"\n")
        self.replies.flush()

    def serve(self) -> Reply:
        """Answer requests, until one says to go on with the cell or the grader is gone."""
        while line := self.requests.readline():
            request = self.decode(line.decode())
            action = request.pop("do")
            if action == "resume":
                return request
            self.send(getattr(self, f"_{action}")(**request))
        os._exit(0)

    def _stop_button(self, number: int, frame: FrameType | None) -> None:
        if self.in_cell:
            raise KeyboardInterrupt

    def _announce(self, statement: int, line: int) -> None:
        self.position.seek(0)
        self.position.write(b"%9d %9d" % (statement, line))

    def _run(self, source: str, left_out: list[int], carry_on: bool) -> CellReport:
        self._announce(0, 1)
        # Cells follow each other too quickly here for Python to notice a new file by its time.
        sys.path_importer_cache.pop(self.order.directory, None)
        try:
            self.in_cell = True
            return self.shell.run_notebook_cell(source, self._announce, left_out, carry_on)
        finally:
            self.in_cell = False

    def _examine(self, answer: LocalAnswer, scoring: bool = False) -> Verdict:
        """A `check` or `score` in a cell: the grader probes the piece, and sends its verdict."""
        in_cell = self.in_cell and threading.current_thread() is threading.main_thread()
        if not in_cell or answer.exercise.id not in self.order.exercises:
            return self.examine_here(answer, scoring)
        self.in_cell = False
        try:
            held = self._held(answer)
            self.send({"check": answer.exercise.id, "answer": held, "scoring": scoring})
            verdict = self.serve()["verdict"]
        finally:
            self.in_cell = True
        if verdict is None:
            raise KeyboardInterrupt
        return Verdict(**verdict)

    def _held(self, answer: LocalAnswer) -> int:
        self.answers.append(replace(answer, seconds=self.order.limits.seconds))
        return len(self.answers) - 1

    def _find(self, name: str) -> Reply:
        known, piece = handouts.curriculum(), self.shell.user_ns.get(name)
        if name not in self.shell.user_ns or name not in known.exercises:
            return {"answer": None}
        return {"answer": self._held(LocalAnswer(known, known.exercises[name], piece))}

    def _probe(self, answer: int, cases: int | str, replaced: list[str]) -> Reply:
        held = self.answers[answer]
        listed = decoded_cases(cases) if isinstance(cases, str) else held.exercise.cases_for(cases)
        return {"data": held.probe_on(listed, replaced)}

    def _helpers(self, answer: int) -> Reply:
        return {name: self._held(found) for name, found in self.answers[answer].helpers().items()}

    def _pickle(self, answer: int) -> Reply:
        for module in list(sys.modules.values()):
            if str(getattr(module, "__file__", "")).startswith(self.order.folder):
                cloudpickle.register_pickle_by_value(module)  # its folder is about to go
        try:
            return {
                "pickle": base64.b64encode(cloudpickle.dumps(self.answers[answer].piece)).decode()
            }
        except Exception:  # it holds an open file, or the like
            return {"pickle": ""}
