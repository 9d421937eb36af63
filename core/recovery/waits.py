"""When a provider says to come back, in every form that it may say so."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

LONGEST = 100 * 366 * 86400.0

_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PART = (
    r"(\d{1,12}(?:\.\d{1,12})?|\ban?(?= )) ?"
    r"(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?)(?![a-z])"
)
_SPAN = rf"(?:{_PART}(?:,? ?(?:and )?)){{1,5}}"
_CUE = r"(?:try again|retry|resets?|renews?|refresh(?:es)?|available(?: again)?|regain access|wait|until)"
_WAIT = rf"{_CUE}(?:[ -](?:in|after|for))?:? (?:about |approximately |~)?(?P<span>{_SPAN})"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MOMENT = (
    rf"{_CUE}:? (?:(?:at|on|after) )?"
    rf"(?:(?P<weekday>{'|'.join(_WEEKDAYS)})[a-z]{{0,6}},? |(?P<tomorrow>tomorrow) )?"
    rf"(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.? (?P<day>\d\d?)"
    r"(?:st|nd|rd|th)?(?:,? (?P<year>\d{4}))?)?(?:,? (?:at )?|T|at )?"
    r"(?:(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?)?"
    r"(?: ?\((?P<zone>[\w/+-]{1,40})\)| ?(?P<named>Z|UTC|GMT|[PE][SD]?T|CES?T)\b|(?P<offset>[+-]\d\d:\d\d))?"
)
_ZONES = {"P": "America/Los_Angeles", "E": "America/New_York", "C": "Europe/Berlin"}
_JUST_PASSED = 120  # a clock time without seconds can be a little behind us and still mean today


class Hint(NamedTuple):
    wait: float | None = None
    reset_at: float | None = None


def seconds(value: object) -> float | None:
    """A number of seconds, or a span such as "644ms" or "9m38.016s". Nonsense is None."""
    text = str(value).strip().lower()
    try:
        total = float(text)
    except ValueError:
        if not re.fullmatch(_SPAN, text):
            return None
        total = sum(
            (1 if number[0] == "a" else float(number)) * (_UNITS.get(unit[:3]) or _UNITS[unit[0]])
            for number, unit in re.findall(_PART, text)
        )
    return min(total, LONGEST) if 0 <= total < float("inf") else None


def from_value(value: object, now: float) -> Hint | None:
    """A field or header that holds a span, a time since the epoch (also in milliseconds) or a date."""
    text = str(value).strip()
    if re.fullmatch(r"\d{10}(?:\.\d+)?|\d{13}", text):
        return _reset(float(text) / (1000 if float(text) >= 1e12 else 1), now)
    if (wait := seconds(text)) is not None:
        return Hint(wait)
    from email.utils import parsedate_to_datetime

    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(text)
            return _reset(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), now)
        except (ValueError, OverflowError):
            continue
    return None


def from_headers(headers: Mapping[str, str], now: float) -> Hint | None:
    """What `Retry-After` and its finer forms say. Names are in lower case."""
    for name in ("retry-after-ms", "x-ms-retry-after-ms"):
        if (milliseconds := seconds(headers.get(name))) is not None:
            return Hint(milliseconds / 1000)
    return from_value(headers["retry-after"], now) if "retry-after" in headers else None


def from_buckets(headers: Mapping[str, str], now: float) -> Hint | None:
    """The last resort: when an empty rate-limit bucket refills. One with room left is not the cause."""
    hints = [
        hint
        for name, value in headers.items()
        if "ratelimit" in name and "reset" in name
        if headers.get(name.replace("reset", "remaining"), "0").strip() == "0"
        if (hint := from_value(value, now))
    ]
    return min(hints, key=lambda hint: hint.reset_at or now + (hint.wait or 0), default=None)


def from_text(text: str, now: float) -> Hint | None:
    text = " ".join(text.split())
    if epoch := re.search(r"limit reached\|(\d{10,13})", text, re.IGNORECASE):
        return from_value(epoch[1], now)
    if span := re.search(_WAIT, text, re.IGNORECASE):
        return Hint(seconds(span["span"]))
    for moment in re.finditer(_MOMENT, text, re.IGNORECASE):
        if moment["hour"] or moment["iso"] or moment["month"]:
            try:
                return _reset(_moment(moment, now), now)
            except (ValueError, OverflowError):
                continue
    return None


def next_midnight(zone_name: str, now: float) -> float | None:
    if (zone := _zone(zone_name)) is None:
        return None
    return datetime.combine(datetime.fromtimestamp(now, zone) + timedelta(days=1), time(), zone).timestamp()


def _reset(at: float, now: float) -> Hint | None:
    return Hint(reset_at=min(at, now + LONGEST)) if at > now else None


def _zone(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def _stated_zone(match: re.Match[str]) -> tzinfo | None:
    """None is this machine's zone, which is the one that a program here would print."""
    if offset := match["offset"]:
        return timezone(timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[4:])))
    if named := match["named"]:
        name = _ZONES.get(named[0].upper())
        return _zone(name) if name else UTC
    return _zone(match["zone"]) if match["zone"] else None


def _moment(match: re.Match[str], now: float) -> float:
    """The next time that fits what was said."""
    zone = _stated_zone(match)
    today = datetime.fromtimestamp(now, zone).date()
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0))
    if match["iso"]:
        days = [date.fromisoformat(match["iso"])]
    elif match["month"]:
        years = [int(match["year"])] if match["year"] else [today.year, today.year + 1]
        days = [date(year, _MONTHS.index(match["month"].lower()) + 1, int(match["day"])) for year in years]
        days = [day for day in days if match["year"] or (day - today).days < 300]
    else:
        days = [today + timedelta(days=ahead) for ahead in range(bool(match["tomorrow"]), 8)]
        if match["weekday"]:
            days = [day for day in days if _WEEKDAYS[day.weekday()] == match["weekday"].lower()]
    for day in days:
        at = datetime.combine(day, clock, zone).timestamp()
        if at > now - _JUST_PASSED:
            return at if at > now else now + 60
    return now
