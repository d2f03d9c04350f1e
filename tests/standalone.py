"""Doing to a standalone notebook what a student and Colab do."""

import json
import os
import secrets
import sys
import sysconfig

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from tests.kit import EXERCISES

# With -S, Python does not read the file that points an editable install at this checkout.
WITHOUT_QPOLE = [sys.executable, "-S"]
LIBRARIES = {"PYTHONPATH": sysconfig.get_path("purelib")}


def hiding(*modules):
    """Code after which `modules` cannot be imported."""
    return f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"


def answered(path, **answers):
    """The notebook at `path` with the reference's code, except where `answers` has a cell's."""
    book = json.loads(path.read_bytes())
    texts = {name: exercise.source for name, exercise in EXERCISES.items()} | answers
    for cell in book["cells"]:
        cell["source"] = texts.get(cell["id"], "".join(cell["source"]))
    return book


def run(book, folder, python=WITHOUT_QPOLE, variables=LIBRARIES, before="pass", transport="tcp"):
    """Run every cell in a new kernel, whose home and working folder is `folder`."""
    folder.mkdir(exist_ok=True)
    book = nbformat.reads(json.dumps(book), 4)
    manager = AsyncKernelManager(transport=transport)
    if transport == "ipc":
        manager.ip = str(folder / ".kernel")
    launch = f"{before}\nfrom ipykernel import kernelapp; kernelapp.launch_new_instance()"
    manager.kernel_spec.argv = [*map(str, python), "-c", launch, "-f", "{connection_file}"]
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    client = NotebookClient(book, km=manager, allow_errors=True, skip_cells_with_tag="none")
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
    client.execute(cwd=str(folder), env=kept | home | variables, cleanup_kc=True)
    return json.loads(json.dumps(book))


def outputs_of(book):
    return [output for cell in book["cells"] for output in cell.get("outputs", ())]


def errors_in(book):
    return ["\n".join(o["traceback"]) for o in outputs_of(book) if o["output_type"] == "error"]


def shown_in(book):
    """All the text that the notebook shows, on one line."""
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs_of(book)]
    return " ".join(" ".join([*texts, *errors_in(book)]).split())


def saved_by_colab(book, keeps_ids):
    """As Colab's older format has it: no ids but its own in the metadata, and none of our marks."""
    cells = []
    for cell in book["cells"]:
        its_id = cell["metadata"].get("id") if keeps_ids else None
        added = {"id": its_id or secrets.token_urlsafe(9)}
        if cell.get("outputs"):
            added |= {"outputId": secrets.token_hex(), "colab": {"height": 300}}
        changed = {"metadata": cell["metadata"] | added, "source": cell["source"].splitlines(True)}
        cells.append({key: value for key, value in cell.items() if key != "id"} | changed)
    metadata = {"colab": {"provenance": []}, "kernelspec": book["metadata"]["kernelspec"]}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 0}
