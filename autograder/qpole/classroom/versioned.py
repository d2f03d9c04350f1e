"""Reading a JSON file of the course's that states its format."""

from pathlib import Path
from typing import TypeVar

import msgspec

from qpole.errors import UserError

Stored = TypeVar("Stored")


class _Stamp(msgspec.Struct):
    format: int = 1


def read_versioned(path: Path, kind: type[Stored], newest: int) -> Stored:
    """The file as a `kind`. Refuses one that is damaged, or in a format after `newest`."""
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Stamp).format <= newest:
            return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from a backup.") from None
    raise UserError(f"{path} was written by a newer version of qpole. Upgrade qpole.")
