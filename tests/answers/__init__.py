"""Answers that a model wrote from the lesson texts. Each module here adds to RIGHT or WRONG."""

import importlib
import pkgutil

_MODULES = [importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]
RIGHT = {name: texts for m in _MODULES for name, texts in getattr(m, "RIGHT", {}).items()}
WRONG = {name: texts for m in _MODULES for name, texts in getattr(m, "WRONG", {}).items()}
