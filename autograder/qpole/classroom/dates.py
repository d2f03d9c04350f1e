"""Dates as people write them."""

import re
from datetime import UTC, date, datetime, time, tzinfo

from dateutil import parser, tz

from qpole.errors import Refusal

_END_OF_DAY = time(23, 59, 59)


def in_utc(value: object, zone: tzinfo, what: str) -> datetime:
    """A moment as nbgrader stores it: UTC, with no zone attached. A bare date means its end."""
    if isinstance(value, datetime):
        moment = value
    elif isinstance(value, date):
        moment = datetime.combine(value, _END_OF_DAY)
    else:
        moment = _parsed(str(value).strip(), what)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def _parsed(text: str, what: str) -> datetime:
    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(name, offset)
        if name:
            raise ValueError("abbreviations of time zones are ambiguous")
        return None

    advice = "Write it as 2027-02-15 23:59, with an offset such as +01:00 if you like."
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # What the text leaves out, or leaves open, comes out differently in the two readings.
        readings = [
            parser.parse(
                text, default=default, dayfirst=dayfirst and not year_first, tzinfos=zone_named
            )
            for default, dayfirst in (
                (datetime(2001, 1, 1), False),
                (datetime(2002, 3, 3, 1), True),
            )
        ]
    except (ValueError, OverflowError):
        raise Refusal(f"{what}: {text!r} cannot be read as a date. {advice}") from None
    first, second = readings
    if first.date() != second.date():
        raise Refusal(f"{what}: {text!r} could mean more than one day. {advice}")
    return first if first == second else datetime.combine(first.date(), _END_OF_DAY, first.tzinfo)
