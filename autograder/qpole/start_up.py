"""Leaving out what a command would load and never use, which is most of its start-up."""

import atexit
import gc
import importlib
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any

# nbgrader's gradebook imports these for type hints, and for functions that are seldom called.
_SELDOM_CALLED = ("nbformat.notebooknode", "setuptools.archive_util", "requests")


def shorten_start_up() -> None:
    """For a process of our own, before it imports anything large."""
    # jsonschema can do without this module, which takes over a second to import.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(500_000)  # imports make little garbage, and looking for it is slow
    atexit.register(gc.freeze)
    # nbgrader's __init__ only loads its extensions for Jupyter's server, with all that they need.
    if "nbgrader" not in sys.modules and (spec := importlib.util.find_spec("nbgrader")):
        package = sys.modules["nbgrader"] = importlib.util.module_from_spec(spec)
        vars(package)["__version__"] = importlib.import_module("nbgrader._version").__version__
    if sys.argv[1:2] == ["course"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin


def import_nbgrader_lightly() -> None:
    """Import the modules of nbgrader that would bring a third of the start-up with them."""
    postponed = [name for name in _SELDOM_CALLED if name not in sys.modules]
    sys.modules.update({name: _Postponed(name) for name in postponed})
    try:
        importlib.import_module("nbgrader.utils")
        importlib.import_module("nbgrader.auth")
    finally:
        for name in postponed:  # whatever is imported from now on gets the real ones
            del sys.modules[name]


class _Postponed(ModuleType):
    """Stands in for a module. A call to any of its functions imports the real one."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)

        def call(*arguments: Any, **options: Any) -> Any:
            return getattr(importlib.import_module(self.__name__), name)(*arguments, **options)

        return call
