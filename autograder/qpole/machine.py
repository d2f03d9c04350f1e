"""What this computer offers."""

import os

CORES = "QPOLE_CORES"  # an environment variable that sets the number
IN_WORKER = "QPOLE_WORKER"  # one that only the grader's workers have


def usable_cores() -> int:
    """The cores that this process may run on, which a container can set below the machine's."""
    if os.environ.get(CORES, "").isdecimal():
        return max(int(os.environ[CORES]), 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
