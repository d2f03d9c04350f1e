"""CSV files, as spreadsheets and LMSs really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import charset_normalizer

from qpole.classroom.collecting.names import plain_name
from qpole.classroom.course import write_whole
from qpole.errors import UserError

MAX_BYTES = 50 * 2**20
MAX_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)?")


@dataclass
class Sheet:
    path: Path
    header: list[str]
    rows: list[list[str]]  # each as wide as the header
    lines: list[int]  # where each row is in the file
    separator: str
    encoding: str

    def column(self, *names: str) -> int | None:
        """The column with the first of `names` that the sheet has."""
        return next((self._columns[n] for n in map(plain_name, names) if n in self._columns), None)

    def cell(self, row: list[str], *names: str) -> str:
        """A row's cell in that column, which is empty if the sheet has no such column."""
        column = self.column(*names)
        return "" if column is None else row[column]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {plain_name(title): at for at, title in reversed(list(enumerate(self.header)))}


def read_sheet(path: Path, is_header: Callable[[list[str], list[str]], bool], needs: str) -> Sheet:
    """The table whose header `is_header(row, next_row)` accepts, with any usual separator."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    text = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16"], threshold=1.0
    ).best()
    if text is None or "\0" in str(text):
        raise UserError(f'{path.name} is not Unicode text. Save it as "CSV UTF-8", and try again.')
    encoding = "utf_8_sig" if text.bom and text.encoding == "utf_8" else text.encoding
    csv.field_size_limit(MAX_BYTES)  # a cell of Moodle's can hold a pasted picture
    tables = (_table(path, str(text), separator, encoding, is_header) for separator in ",;\t|")
    found = [table for table in tables if table]
    if not found:
        raise UserError(f"{path.name} has no header row that can be recognised. It needs {needs}.")
    sheet = max(found, key=lambda sheet: len(sheet.header))
    width = len(sheet.header)
    for row, line in zip(sheet.rows, sheet.lines):
        if any(row[width:]):
            raise UserError(
                f"{path.name}, line {line}: there are more values than columns. Put quotes around "
                f"a value that holds {sheet.separator!r}."
            )
        row[:] = (row + [""] * width)[:width]
    return sheet


def _table(
    path: Path, text: str, separator: str, encoding: str, is_header: Callable[..., bool]
) -> Sheet | None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    filled = (
        (reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()
    )
    try:
        top = list(islice(filled, MAX_TITLE_ROWS + 2))
        for at, (_, header) in enumerate(top):
            if is_header(header, top[at + 1][1] if at + 1 < len(top) else []):
                body = [(n, row) for n, row in (*top[at + 1 :], *filled) if row != header]
                if body and _is_footer(body[-1][1]):
                    body.pop()
                while not header[-1]:
                    header.pop()
                rows, lines = [row for _, row in body], [line for line, _ in body]
                return Sheet(path, header, rows, lines, separator, encoding)
    except csv.Error as error:
        raise UserError(
            f"{path.name}, line {reader.line_num}: {error}. Is a quote left open?"
        ) from None
    return None


def _is_footer(row: list[str]) -> bool:
    """Whether a last row is one of totals, or the end of a pasted block."""
    is_total = row[0].rstrip(":") in ("Total", "TOTAL", "Totals", "Sum", "Average", "```")
    return is_total and all(_NUMBER.fullmatch(cell) for cell in row[1:])


def number_in(cell: str) -> float | None:
    """The number in a cell, with a decimal point or a decimal comma. None if it is unclear."""
    cell = re.sub(r"(?<=\d) (?=\d{3}\b)", "", unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        return None  # a thousand, or one
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", cell):
        cell = re.sub(r"[.,](?=.*[.,])", "", cell)  # the marks between thousands
    if not re.fullmatch(r"\d+([.,]\d+)?([eE][-+]?\d\d?)?", cell):
        return None
    return float(cell.replace(",", "."))


def written(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def require_one_line(cells: Iterable[str], where: str) -> None:
    if any("\n" in cell or "\r" in cell for cell in cells):
        raise UserError(f"{where}: a name runs over several lines. Is a quote left open?")


def id_in(cell: str, where: str) -> str:
    """The ID in a cell, which a program may have taken for a number, or guarded as text."""
    cell = re.sub(r"""^="(.*)"$|^'(?=\d+$)""", r"\1", cell)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        raise UserError(f"{where}: a spreadsheet has rounded the ID to {cell}. Save IDs as text.")
    if re.search(r"[\x00-\x1f]", cell):
        raise UserError(
            f"{where}: the ID {cell!r} holds a control character. Is a quote left open?"
        )
    return cell[:-2] if re.fullmatch(r"\d+[.,]0", cell) else cell


def as_csv(rows: Iterable[Sequence[str]], separator: str = ",", quote_all: bool = False) -> str:
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(rows)
    return text.getvalue()


def write_sheet(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write a CSV file for a person to open in a spreadsheet, where its text stays text."""
    text = as_csv([as_text(cell) for cell in row] for row in rows)
    if not text.isascii():
        text = "\ufeff" + text  # without a byte-order mark, Excel garbles the names
    write_whole(path, text)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    if cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell
