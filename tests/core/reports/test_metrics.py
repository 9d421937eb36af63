import json
import time
from datetime import datetime

from allheard.core import commands
from allheard.core.importing import import_paths
from allheard.core.reports.metrics import collect
from allheard.core.reports.periods import DatedCall, over_time
from tests.core.reports.samples import PROPOSAL, SUPPORT, english


async def measured(engine, since=0):
    return await collect(engine.history.outlines(since), since=since, now=engine.now())


async def test_failures_and_their_recovery_are_counted(engine, contested):
    await engine.ask("And the cache?", models=["work/a", "work/b"])
    metrics = await measured(engine)

    assert (metrics.discussions, metrics.affected, metrics.provisional) == (2, 1, 0)
    assert (metrics.total.calls, metrics.total.failures, metrics.total.input_tokens) == (14, 3, 11 * 120)
    assert metrics.by_kind == {"server_error": 1, "config": 1, "quota": 1}
    assert (metrics.failed_questions, metrics.recovered, metrics.open, metrics.recovery_rate) == (
        4,
        3,
        1,
        0.75,
    )
    assert [(row.stage, row.tried, row.rate) for row in metrics.by_stage[:3]] == [
        ("immediate", 1, 1),
        ("fallback", 2, 1),
        ("round_end", 0, None),
    ]
    assert metrics.mean_retry_delay >= 0.001
    never_answered = next(row for row in metrics.by_provider if row.name == "tester")
    assert (never_answered.failure_rate, never_answered.latency, never_answered.input_tokens) == (
        1,
        None,
        None,
    )
    assert sum(period.failures for period in metrics.periods) == 3
    assert json.loads(json.dumps(metrics.as_json()))["verdicts"] == {
        "approved": 1,
        "rejected": 1,
        "incomplete": 0,
    }
    assert (await measured(engine, engine.now() + 1)).total.calls == 0


async def test_of_an_import_only_our_own_calls_are_measured(engine, tmp_path):
    (tmp_path / "talk.md").write_text(english([PROPOSAL, SUPPORT, ("", "CONCERN")]), encoding="utf-8")
    name = (await import_paths(engine, [tmp_path / "talk.md"]))[0].discussion.id
    before = await measured(engine)
    assert (before.discussions, before.total.calls, before.recovery_rate, before.periods) == (0, 0, None, [])
    assert (before.imported.discussions, before.imported.failed_questions) == (1, 1)

    await engine.send(name, commands.Retry("1.qa-review", "work/big"))
    await engine.wait(name)

    assert [(row.name, row.calls) for row in (await measured(engine)).by_model] == [("work/big", 1)]


def test_days_follow_the_local_calendar_through_a_change_of_the_clocks(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    times = [datetime(2026, 3, day, hour, 30).timestamp() for day, hour in ((28, 23), (30, 0), (31, 12))]

    unit, periods = over_time(
        [DatedCall(at, True, "quota", "coder", "work", 0) for at in times], 0, times[-1]
    )

    assert unit == "day"
    assert [(each.label, each.failures) for each in periods] == [
        ("03-28", 1),
        ("03-29", 0),
        ("03-30", 1),
        ("03-31", 1),
    ]
