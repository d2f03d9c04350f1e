"""qpole's own table in nbgrader's gradebook.

A record is saved in the same transaction as the marks that it describes, so the two never
disagree, and a copy of the gradebook holds both. nbgrader ignores the table.
"""

from typing import ClassVar, TypeVar

import msgspec
from sqlalchemy import Column, MetaData, String, Table, Text, bindparam, delete, insert, select
from sqlalchemy.orm import Session

from qpole.errors import UserError

FORMAT = 2
_TABLE = Table(
    "qpole_record",
    MetaData(),
    Column("kind", String(32), primary_key=True),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("json", Text(), nullable=False),
)

_IS_ONE = [_TABLE.c[name] == bindparam(name) for name in ("kind", "assignment", "student")]
_GET, _DELETE = select(_TABLE.c.json).where(*_IS_ONE), delete(_TABLE).where(*_IS_ONE)


class Record(msgspec.Struct, omit_defaults=True):
    """Stored data. To rename a field or change its meaning, raise FORMAT and add an upgrade."""

    KIND: ClassVar[str]


class Format(Record):
    KIND = "format"
    number: int


Kind = TypeVar("Kind", bound=Record)


class Records:
    """Reads and writes records. The caller commits."""

    def __init__(self, db: Session) -> None:
        self.db = db
        _TABLE.create(db.get_bind(), checkfirst=True)

    def format(self) -> int:
        """Format 1 had no table, and kept its results in files."""
        stored = self.get(Format)
        return stored.number if stored else 1

    def get(self, kind: type[Kind], assignment: str = "", student: str = "") -> Kind | None:
        key = {"kind": kind.KIND, "assignment": assignment, "student": student}
        text = self.db.connection().scalar(_GET, key)
        return None if text is None else _decoded(kind, text)

    def by_student(self, kind: type[Kind], assignment: str) -> dict[str, Kind]:
        query = select(_TABLE.c.student, _TABLE.c.json)
        rows = self.db.execute(query.filter_by(kind=kind.KIND, assignment=assignment))
        return {student: _decoded(kind, text) for student, text in rows}

    def put(self, record: Record, assignment: str = "", student: str = "") -> None:
        key = {"kind": record.KIND, "assignment": assignment, "student": student}
        connection = self.db.connection()
        connection.execute(_DELETE, key)
        connection.execute(insert(_TABLE), key | {"json": msgspec.json.encode(record).decode()})


def _decoded(kind: type[Kind], text: str) -> Kind:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise UserError(
            f"The gradebook holds a damaged {kind.KIND} record ({error}). "
            "`qpole course restore` lists its earlier copies."
        ) from None
