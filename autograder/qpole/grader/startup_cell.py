"""The first cell of a standalone notebook: how it is written, and how it is taken out again.

Notebooks that were handed out hold this text, so a later release must still recognise it.
"""

import base64
import re

ID = "qpole-start"
# Colab shows a cell's "@title" in place of its code, and JupyterLab shows its first line.
_OPENING = """\
# @title Run this cell first. It unpacks the course, and downloads nothing.
def start_qpole(zip_file):
    import base64, pathlib, runpy, tempfile

    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "qpole.zip").write_bytes(base64.b64decode(zip_file))
        runpy.run_path(f"{folder}/qpole.zip")


"""
# A formatter may move the text to a line of its own, or change its quotes.
_CALL = re.compile(r"""\bstart_qpole\(\s*(["'])[A-Za-z0-9+/=]+\1[\s,]*\)""")
_ANY_OPENING = re.compile(r"\s+".join(map(re.escape, _OPENING.split())) + r"\n*")


def source_for(zip_file: bytes) -> str:
    """The code that runs the `__main__.py` in `zip_file`."""
    return f'{_OPENING}start_qpole("{base64.b64encode(zip_file).decode()}")'


def students_part(source: str) -> str:
    """A cell's text without the start-up code, so only what a student added to that."""
    if not _CALL.search(source):
        return source
    # `pass` keeps the code valid, if the student has put the call inside a block.
    rest = _CALL.sub("pass", _ANY_OPENING.sub("", source))
    return re.sub(r"(?m)^pass[ \t]*$", "", rest).strip("\n")
