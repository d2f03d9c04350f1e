"""The program that workers start from.

`fork` loads the libraries once, then forks a fresh child for each order. It never sees a submission
or a seed itself, so no child inherits another's. `single` becomes one worker itself, on its
standard streams, and needs no fork.
"""

import ctypes
import gc
import importlib
import os
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import IO, TYPE_CHECKING, NoReturn

from qpole.checks.curriculum import built_in
from qpole.checks.exercise import PUBLIC_SEED
from qpole.checks.probe import probe
from qpole.grader.protocol import PLOTTING, Order
from qpole.grader.shell import NotebookShell
from qpole.grader.worker import Worker

if TYPE_CHECKING:
    from qpole.grader.confine import Confinement

_PR_SET_PDEATHSIG = 1
_REHEARSAL = """
from qpole import by_hand, check, pictures, sweep
def typed(value: int) -> float:
    %time pass
1 / 0
"""


def preload(name: str) -> None:
    """Import and compile now what a notebook would otherwise spend its own time on."""
    curriculum = built_in()
    if exercise := curriculum.exercises.get(name):
        cases = exercise.cases_for(PUBLIC_SEED)
        # What Python does on a first run is then done once here, and not in every child.
        examples = [mistake.examples[0] for mistake in exercise.mistakes if mistake.examples]
        probe(exercise, next(iter(examples), None), [c for c in cases if not c.costly], {}, 1)
        for case in cases:
            exercise.expected(case)
    elif name in curriculum.warm_ups:
        curriculum.warm_ups[name]()
    elif name in PLOTTING:
        pyplot = importlib.import_module("matplotlib.pyplot")
        pyplot.close(pyplot.subplots()[0])


def work(
    shell: NotebookShell,
    order: Order,
    streams: tuple[IO[bytes], IO[bytes]],
    confinement: "Confinement | None" = None,
) -> NoReturn:
    leave = os._exit
    try:
        worker = Worker(shell, order, *streams)
        try:
            if confinement:
                confinement.apply(order)
        except OSError as error:
            worker.send({"refused": str(error)})
            leave(1)
        worker.send({"ready": True})
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        worker.serve()
    finally:
        leave(0)


def single(folder: str) -> NoReturn:
    import psutil

    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    shell, order = NotebookShell.started(folder), Order.decoded(streams[0].readline())
    for name in order.preload:
        preload(name)

    def end_with(grader: psutil.Process) -> None:
        grader.wait()
        os._exit(0)

    threading.Thread(target=end_with, args=[psutil.Process().parent()], daemon=True).start()
    work(shell, order, streams)


def fork_server(folder: str, control: socket.socket) -> None:
    """Fork for each order that comes with a socket, and end each child whose number comes alone."""
    from qpole.grader.confine import Confinement

    shell, confinement, loaded = NotebookShell.started(folder), Confinement(), set[str]()
    libc = ctypes.CDLL(None)
    shell.run_notebook_cell(_REHEARSAL, lambda *_: None)
    shell.reset()
    if not select.select([control], [], [], 0)[0]:  # there is time, and most classes will need it
        preload(PLOTTING[0])
        loaded.update(PLOTTING)
    while True:
        message, sockets, _, _ = socket.recv_fds(control, 65536, 1)
        if not message:
            return
        if not sockets:
            _end(int(message))
            control.send(b".")
            continue
        order = Order.decoded(message)
        for name in set(order.preload) - loaded:
            preload(name)
            loaded.add(name)
        gc.freeze()
        if (child := os.fork()) == 0:
            control.close()
            os.setsid()
            libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            streams = open(sockets[0], "rb"), open(os.dup(sockets[0]), "wb")  # noqa: SIM115
            work(shell, order, streams, confinement if order.private else None)
        os.close(sockets[0])
        control.send(str(child).encode())


def _end(child: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def main() -> None:
    gc.set_threshold(50_000)  # a collection touches every page that a child shares with its parent
    _, mode, folder, *descriptor = sys.argv
    if mode == "single":
        single(folder)
    with suppress(ConnectionError):
        fork_server(folder, socket.socket(fileno=int(*descriptor)))
    os._exit(0)
