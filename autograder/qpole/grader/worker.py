"""The process that runs students' code. It is sent programs and seeds, and replies with data.

`fork-server` loads the libraries once, then forks a fresh, confined child for each socket that
it is handed. It never sees a submission or a seed itself, so no child inherits another's.
`single` serves one unconfined session on its standard streams, and needs no fork.
"""

import faulthandler
import gc
import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NoReturn

from qpole.checks.probe import PUBLIC_SEED, probe
from qpole.checks.sources import program_with
from qpole.exercises import EXERCISES
from qpole.grader.execute import new_namespace, run_steps

Send = Callable[[dict[str, Any]], None]


def answer(request: dict[str, Any], send: Send) -> dict[str, Any]:
    names, seconds = new_namespace(), request["seconds"]
    errors = run_steps(request["steps"], names, seconds, lambda at: send({"step": at}))
    if errors and errors[-1]["type"] == "OutOfTime":
        return {"errors": errors}
    send({"step": None})
    if "test" in request:
        failed = run_steps(request["test"], names, seconds)
        value = names.get("_last_value")
        is_score = isinstance(value, int | float) and not isinstance(value, bool)
        return {
            "errors": errors,
            "data": {"failed": bool(failed), "points": value if is_score else None},
        }
    name = request["exercise"]
    if name not in names:
        return {"errors": errors}
    data = probe(EXERCISES[name], names[name], request["seed"], request["replace"], seconds)
    return {"errors": errors, "data": data}


def serve(requests: IO[bytes], replies: IO[bytes], prepare: Callable[[], None]) -> NoReturn:
    encode, leave = json.JSONEncoder(default=str).encode, os._exit

    def send(message: dict[str, Any]) -> None:
        replies.write(encode(message).encode() + b"\n")
        replies.flush()

    try:
        try:
            prepare()
        except OSError as error:
            send({"refused": str(error)})
            leave(1)
        send({"ready": True})
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        for line in requests:
            request = json.loads(line)
            # Should the grader itself be killed, nothing is left spinning.
            faulthandler.dump_traceback_later(2 * request["seconds"] + 10, exit=True, file=nowhere)
            send(answer(request, send))
            faulthandler.cancel_dump_traceback_later()
    finally:
        leave(0)


def single() -> NoReturn:
    serve(open(os.dup(0), "rb"), open(os.dup(1), "wb"), lambda: None)  # noqa: SIM115


def fork_server(control: socket.socket) -> None:
    from qpole.grader.confine import Confinement

    confinement, warm = Confinement(), set[str]()
    while True:
        message, sockets, _, _ = socket.recv_fds(control, 65536, 1)
        if not message:
            return
        order = json.loads(message)
        for name in set(order["exercises"]) - warm:
            # Whatever the reference's run imports and caches, no child has to.
            probe(EXERCISES[name], program_with(EXERCISES[name].source)[name], PUBLIC_SEED)
            warm.add(name)
            gc.freeze()
        if (child := os.fork()) == 0:
            control.close()
            _confined_session(sockets[0], order, confinement)
        os.close(sockets[0])
        try:
            control.send(str(child).encode())
            control.recv(1)  # the session is over, or the grader is gone
        finally:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        control.send(b".")


def _confined_session(channel: int, order: dict[str, Any], confinement: Any) -> NoReturn:
    def prepare() -> None:
        folder = tempfile.tempdir = order["folder"]
        os.chdir(folder)
        os.environ.update(HOME=folder, TMPDIR=folder)
        confinement.apply(folder, order["memory_mb"], order["output_mb"], order["private"])

    serve(open(channel, "rb"), open(os.dup(channel), "wb"), prepare)  # noqa: SIM115


if __name__ == "__main__":
    gc.set_threshold(50_000)  # a collection touches every page that a child shares with its parent
    if sys.argv[1] == "single":
        single()
    with suppress(ConnectionError):
        fork_server(socket.socket(fileno=int(sys.argv[2])))
