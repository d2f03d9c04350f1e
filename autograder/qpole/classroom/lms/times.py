"""The times that an LMS writes, in the language and the time zone of whoever downloads them."""

import re
import unicodedata
from collections import defaultdict
from datetime import UTC, datetime, tzinfo
from functools import cache

from babel import Locale

from qpole.classroom.dates import in_utc
from qpole.errors import UserError

_LANGUAGES = (
    *("en", "de", "fr", "es", "pt", "it", "nl", "ca", "gl", "sv", "da", "nb", "fi", "et", "lt"),
    *("lv", "pl", "cs", "sk", "sl", "hr", "hu", "ro", "bg", "ru", "uk", "el", "tr", "id", "he"),
)
_CLOCK = re.compile(r"\b(\d{1,2}:\d\d(?::\d\d)?)(?:\s*([ap])\.?\s?m\b)?", re.I)
_EAST_ASIAN_DAY = re.compile(r"(\d{4})\s*[年년]\s*(\d+)\s*[月월]\s*(\d+)\s*[日일]")


def holds_a_time(text: str) -> bool:
    return bool(_CLOCK.search(text))


def read_time(text: str, zone: tzinfo, what: str) -> datetime:
    """A moment such as "Montag, 15. Februar 2027, 15:05", in UTC."""
    text = unicodedata.normalize("NFKC", text)
    clock = _CLOCK.search(text)
    day = _day_in(text[: clock.start()]) if clock else ""
    # Halves of the day that are not AM and PM would be read twelve hours out.
    if re.search("上午|下午|午前|午後|오전|오후|[πμ]\\.?μ", text):
        raise UserError(
            f"{what}: {text!r} cannot be read. Download it with the language in English."
        )
    if not clock or not day:
        return in_utc(text, zone, what)
    rest = text[clock.end() :]
    if re.search(r"[-+]\d|UTC|GMT", rest):
        return in_utc(f"{day} {text[clock.start() :]}", zone, what)
    half = f"{clock[2]}m" if clock[2] else ""
    return in_utc(f"{day} {clock[1]} {half}", zone, what)


def order_of(moment: datetime, zone: tzinfo) -> int:
    """A number that sorts as the LMS's own clock does, whatever the course's time zone is."""
    return int(f"{moment.replace(tzinfo=UTC).astimezone(zone):%Y%m%d%H%M%S}")


def _day_in(text: str) -> str:
    """The day as 2027-2-15, or nothing unless the text names its month beyond doubt."""
    if match := _EAST_ASIAN_DAY.search(text):
        return "-".join(match.groups())
    numbers = sorted(re.findall(r"\d+", text), key=len)
    if len(numbers) != 2 or len(numbers[1]) != 4:
        return ""
    words = re.findall(r"[^\W\d_]+", text.casefold())
    # Whole names come first, since a short one can also be a day of the week: "mar. 16 février".
    for languages, width in ((("en",), "wide"), (_LANGUAGES, "wide"), (_LANGUAGES, "abbreviated")):
        months = {month for word in words for month in _months(languages, width).get(word, ())}
        if months:
            return f"{numbers[1]}-{months.pop()}-{numbers[0]}" if len(months) == 1 else ""
    return ""


@cache
def _months(languages: tuple[str, ...], width: str) -> dict[str, set[int]]:
    names = defaultdict(set)
    for language in languages:
        for form in ("format", "stand-alone"):
            for number, name in Locale(language).months[form][width].items():
                names[re.split("[ ’]", name.casefold().rstrip("."))[-1]].add(number)
    return names
