"""Dates as people write them, and as nbgrader does."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from qpole.errors import UserError

_END_OF_DAY = time(23, 59, 59)
_ADVICE = "Write it as 2027-02-15 23:59, with an offset such as +01:00 if you like."
_AS_ZIP_COLLECT_WRITES = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?")


def in_utc(value: object, zone: tzinfo, what: str, likely: Sequence[tzinfo] = ()) -> datetime:
    """A moment as nbgrader stores it: UTC, with no zone attached. A bare date means its end.

    `zone` holds where the value names none. An abbreviation such as CST means what it does in
    `zone`, or else in one of the `likely` zones.
    """
    if isinstance(value, datetime):
        moment = value
    elif isinstance(value, date):
        moment = datetime.combine(value, _END_OF_DAY)
    else:
        moment = _parsed(str(value).strip(), [zone, *likely], what)
    try:
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise UserError(f"{what}: {str(value)!r} cannot be read as a date. {_ADVICE}") from None


def is_bare_timestamp(text: str) -> bool:
    """Whether this is what `nbgrader zip_collect` writes: a time in UTC that does not say so."""
    return bool(_AS_ZIP_COLLECT_WRITES.fullmatch(text))


def timestamp_in_utc(text: str, zones: Sequence[tzinfo], what: str) -> datetime:
    """The time of a submission. `zones` are the course's and then the exchange's."""
    if is_bare_timestamp(text):
        return in_utc(text, UTC, what)
    moment = in_utc(text, zones[0], what, zones[1:])
    # nbgrader takes a time with no zone for UTC, and a person who types one may mean their own.
    if moment != in_utc(text, UTC, what, zones):
        raise UserError(f"{what} names no time zone. Add UTC, or an offset such as +01:00")
    return moment


def shown(moment: datetime, zone: tzinfo) -> str:
    """A stored moment, on the course's clock."""
    return f"{moment.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def _parsed(text: str, zones: Sequence[tzinfo], what: str) -> datetime:
    written, _, last = text.rpartition(" ")
    if re.fullmatch(r"[A-Z][a-z]\w*(/[\w+-]+)*", last) and (named := _zone_called(last)):
        moment = _parsed(written, zones, what)
        return moment.replace(tzinfo=moment.tzinfo or named)
    abbreviations = []

    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(name, offset)
        if name:
            abbreviations.append(name)
        return None

    # dateutil reads UTC+1 as one hour behind, and people mean one hour ahead.
    plain = re.sub(r"\b(UTC|GMT) ?(?=[+-]\d)", "", text)
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # What the text leaves out, or leaves open, comes out differently in the two readings.
        first, second = (
            parser.parse(
                plain, default=default, dayfirst=dayfirst and not year_first, tzinfos=zone_named
            )
            for default, dayfirst in (
                (datetime(2001, 1, 1), False),
                (datetime(2002, 3, 3, 1), True),
            )
        )
        if first.date() != second.date():
            raise UserError(f"{what}: {text!r} could mean more than one day. {_ADVICE}")
        same = first == second
    except UserError:
        raise
    except (ValueError, OverflowError):
        raise UserError(f"{what}: {text!r} cannot be read as a date. {_ADVICE}") from None
    moment = first if same else datetime.combine(first.date(), _END_OF_DAY, first.tzinfo)
    if not abbreviations:
        return moment
    offset = _offset_called(abbreviations[0], moment, zones)
    if offset is None:
        raise UserError(
            f"{what}: it is not clear which time zone {abbreviations[0]} is. Set `timezone` in "
            "qpole.toml to a zone that uses it, or write an offset such as +01:00 in its place"
        )
    return moment.replace(tzinfo=timezone(offset))


def _zone_called(name: str) -> tzinfo | None:
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def _offset_called(name: str, moment: datetime, zones: Sequence[tzinfo]) -> timedelta | None:
    """What an abbreviation means in one of `zones`, on their continent, or the world over."""

    def offsets(candidates: Iterable[tzinfo]) -> set[timedelta | None]:
        seasons = [moment, moment.replace(month=1, day=15), moment.replace(month=7, day=15)]
        clocks = [when.replace(tzinfo=zone) for zone in candidates for when in seasons]
        return {clock.utcoffset() for clock in clocks if clock.tzname() == name}

    for zone in zones:
        if len(found := offsets([zone])) == 1:
            return found.pop()
    continents = tuple(str(zone).partition("/")[0] + "/" for zone in zones)
    near = [zone for zone in _all_zones() if zone.key.startswith(continents)]
    found = offsets(near) or offsets(_all_zones())
    return found.pop() if len(found) == 1 else None


@cache
def _all_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]
