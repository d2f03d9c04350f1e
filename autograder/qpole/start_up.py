"""Leaving out what a command would load and never use, which is half of its start-up."""

import atexit
import gc
import importlib
import importlib.util
import os
import sys


def shorten_start_up() -> None:
    """For a process of our own, before it imports anything large."""
    # jsonschema can do without this module, which takes over a second to import.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(500_000)  # imports make little garbage, and looking for it is slow
    if sys.argv[1:2] == ["course"]:  # it multiplies no matrices, and idle threads spin
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)
    # nbgrader's __init__ only loads its extensions for Jupyter's server, with all that they need.
    if "nbgrader" not in sys.modules and (spec := importlib.util.find_spec("nbgrader")):
        package = sys.modules["nbgrader"] = importlib.util.module_from_spec(spec)
        vars(package)["__version__"] = importlib.import_module("nbgrader._version").__version__
