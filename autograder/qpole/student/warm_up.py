"""Compiling the fast experiments in the background, so that no student waits for it."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import qpole


@cache
def start_warming_up() -> None:
    """Numba keeps what the other process compiles. If that fails, the first use compiles it."""
    paths = [str(Path(qpole.__file__).parents[1]), *filter(None, sys.path)]
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


if __name__ == "__main__":
    from qpole.checks.curriculum import built_in

    for warm_up in dict.fromkeys(built_in().warm_ups.values()):
        warm_up()
