"""Calls and failures over time, in periods of the local calendar that are few enough to plot."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from msgspec import Struct

Unit = Literal["hour", "day", "week", "month"]

_DAY = 86_400
_LABELS: dict[Unit, str] = {"hour": "%a %H:%M", "day": "%m-%d", "week": "%m-%d", "month": "%Y-%m"}


class DatedCall(NamedTuple):
    at: float
    counted: bool
    """It ended in an answer or a fault. One that was cancelled only adds to the cost."""
    kind: str | None
    expert: str
    provider: str
    dollars: float


class Period(Struct):
    start: float
    label: str
    calls: int = 0
    failures: int = 0
    dollars: float = 0
    """Known, metered cost."""
    by_kind: dict[str, int] = {}
    by_expert: dict[str, int] = {}
    by_provider: dict[str, int] = {}


def over_time(calls: list[DatedCall], since: float, now: float) -> tuple[Unit, list[Period]]:
    """Every period from the start to now, the empty ones too. No calls, no periods."""
    if not calls:
        return "day", []
    first, last = since or min(call.at for call in calls), max(now, *(call.at for call in calls))
    days = (last - first) / _DAY
    unit: Unit = "hour" if days <= 2 else "day" if days <= 62 else "week" if days <= 370 else "month"
    starts = list(_starts(unit, first, last))
    periods = [Period(start, f"{datetime.fromtimestamp(start):{_LABELS[unit]}}") for start in starts]
    for call in calls:
        period = periods[bisect_right(starts, call.at) - 1]
        period.calls += call.counted
        period.dollars += call.dollars
        if call.kind:
            period.failures += 1
            for counts, name in (
                (period.by_kind, call.kind),
                (period.by_expert, call.expert),
                (period.by_provider, call.provider),
            ):
                counts[name] = counts.get(name, 0) + 1
    return unit, periods


def _starts(unit: Unit, first: float, last: float) -> Iterator[float]:
    moment = datetime.fromtimestamp(first).replace(minute=0, second=0, microsecond=0)
    if unit == "hour":
        yield from range(int(moment.timestamp()), int(last) + 1, 3600)
        return
    into_the_period = {"day": 0, "week": moment.weekday(), "month": moment.day - 1}[unit]
    moment = moment.replace(hour=0) - timedelta(days=into_the_period)
    while moment.timestamp() <= last:
        yield moment.timestamp()
        moment += timedelta(days={"day": 1, "week": 7, "month": 32}[unit])
        if unit == "month":
            moment = moment.replace(day=1)
