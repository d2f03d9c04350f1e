"""CSV files, as spreadsheets and LMSs really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from qpole.classroom.course import write_whole
from qpole.errors import Refusal

MAX_BYTES = 50 * 2**20
MAX_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)?")


def plain_name(text: str) -> str:
    """Letters and digits only, so that `First_Name` and `first name` are the same."""
    return "".join(
        c
        for c in unicodedata.normalize("NFKC", text).casefold()
        if unicodedata.category(c)[0] in "LMN"
    )


@dataclass
class Sheet:
    path: Path
    header: list[str]
    rows: list[list[str]]  # each as wide as the header
    lines: list[int]  # where each row is in the file
    separator: str

    def column(self, *names: str) -> int | None:
        """The column with the first of `names` that the sheet has."""
        present = list(map(plain_name, self.header))
        return next(
            (present.index(name) for name in map(plain_name, names) if name in present), None
        )


def read_sheet(path: Path, is_header: Callable[[list[str], list[str]], bool], needs: str) -> Sheet:
    """The table whose header `is_header(row, next_row)` accepts, with any usual separator."""
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    text = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16"], threshold=1.0
    ).best()
    if text is None or "\0" in str(text):
        raise Refusal(f'{path.name} is not Unicode text. Save it as "CSV UTF-8", and try again.')
    found = [s for separator in ",;\t|" if (s := _table(path, str(text), separator, is_header))]
    if not found:
        raise Refusal(f"{path.name} has no header row that can be recognised. It needs {needs}.")
    sheet = max(found, key=lambda sheet: len(sheet.header))
    width = len(sheet.header)
    for row, line in zip(sheet.rows, sheet.lines):
        if any(row[width:]):
            raise Refusal(
                f"{path.name}, line {line}: there are more values than columns. Put quotes around "
                f"a value that holds {sheet.separator!r}."
            )
        row[:] = (row + [""] * width)[:width]
    return sheet


def _table(path: Path, text: str, separator: str, is_header: Callable[..., bool]) -> Sheet | None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    filled = (
        (reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()
    )
    try:
        top = list(islice(filled, MAX_TITLE_ROWS + 2))
        for at, (_, header) in enumerate(top):
            if is_header(header, top[at + 1][1] if at + 1 < len(top) else []):
                body = [(n, row) for n, row in (*top[at + 1 :], *filled) if row != header]
                while not header[-1]:
                    header.pop()
                return Sheet(
                    path, header, [row for _, row in body], [n for n, _ in body], separator
                )
    except csv.Error as error:
        raise Refusal(
            f"{path.name}, line {reader.line_num}: {error}. Is a quote left open?"
        ) from None
    return None


def write_sheet(path: Path, rows: Iterable[Sequence[str]], separator: str = ",") -> None:
    """With a byte-order mark, without which Excel garbles names that are not ASCII."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_as_text, row) for row in rows)
    write_whole(path, "\ufeff" * (not text.getvalue().isascii()) + text.getvalue())


def _as_text(cell: str) -> str:
    formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return "'" * formula + cell
