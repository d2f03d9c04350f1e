"""Answers that a model wrote from the lesson texts. Each module here adds to RIGHT or WRONG.

diagnoses.json has the id of the sentence that each wrong answer gets before any search for its
line. A model read each sentence against its answer's fault. An answer that is not there gets none.
"""

import importlib
import json
import pkgutil
from pathlib import Path

_MODULES = [importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]
RIGHT = {name: texts for m in _MODULES for name, texts in getattr(m, "RIGHT", {}).items()}
WRONG = {name: texts for m in _MODULES for name, texts in getattr(m, "WRONG", {}).items()}
DIAGNOSES = json.loads(Path(__file__).with_name("diagnoses.json").read_text())
