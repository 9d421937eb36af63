"""This is `allheard stats`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from allheard.core.text import count, one_line
from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_table, tell

if TYPE_CHECKING:
    from allheard.core.reports.metrics import CallFigures, Metrics
    from allheard.core.surface import Engine


@click.command()
@click.option("--days", type=click.IntRange(1, 36500), metavar="N", help="Only the last N days.")
@options.common
def stats(days: int | None) -> None:
    """Show failures, recovery, latency, cost, and what each seat finds."""
    from allheard.core.reports.metrics import collect
    from allheard.tui.cli.running import with_engine

    async def measure(engine: "Engine") -> "Metrics":
        since = engine.now() - days * 86400 if days else 0
        return await collect(engine.history.outlines(since), since=since, now=engine.now())

    metrics = with_engine(measure)
    if invocation().as_json:
        say_json(metrics.as_json())
    elif metrics.discussions or metrics.imported.discussions:
        _say_totals(metrics)
        _say_tables(metrics)
        _say_findings(metrics)
    else:
        tell(f"No discussions {'in that time' if days else 'yet'}, so there is nothing to measure.")


def _say_totals(metrics: "Metrics") -> None:
    total, verdicts, imported = metrics.total, metrics.verdicts, metrics.imported
    say(f"{count(metrics.discussions, 'discussion')}, {metrics.affected:,} with a failed question", "bold")
    say(
        f"Verdicts: {verdicts['approved']:,} approved ({metrics.provisional:,} provisional), "
        f"{verdicts['rejected']:,} without consensus, {verdicts['incomplete']:,} incomplete"
    )
    say(f"Calls: {total.calls:,}, of which {total.failures:,} failed ({_share(total.failure_rate)})")
    say(
        f"Failed questions: {metrics.failed_questions:,}; {metrics.recovered:,} recovered "
        f"({_share(metrics.recovery_rate)}), {metrics.skipped:,} skipped, {metrics.open:,} open"
    )
    say(f"Mean retry delay: {_seconds(metrics.mean_retry_delay)}")
    say(f"Cost: {str(total.cost).removeprefix('cost ')}")
    if imported.discussions:
        failed = count(imported.failed_questions, "failed question")
        say(f"Imported, and counted apart: {count(imported.discussions, 'discussion')} with {failed}")


def _say_tables(metrics: "Metrics") -> None:
    from allheard.core.result.attempts import STAGE_WORDS

    _table(("FAULT", "FAILURES"), [(kind, f"{number:,}") for kind, number in metrics.by_kind.items()])
    stages = [
        (STAGE_WORDS[each.stage], f"{each.tried:,}", f"{each.recovered:,}", _share(each.rate))
        for each in metrics.by_stage
        if each.tried
    ]
    _table(("STAGE", "TRIED", "RECOVERED", "RATE"), stages)
    groups = {"EXPERT": metrics.by_expert, "PROVIDER": metrics.by_provider, "MODEL": metrics.by_model}
    for title, rows in groups.items():
        _table((title, "CALLS", "FAILED", "MEDIAN", "P95", "COST"), [*map(_row, rows)])
    periods = [
        (
            each.label,
            f"{each.calls:,}",
            f"{each.failures:,}",
            ", ".join(f"{k} {n}" for k, n in each.by_kind.items()),
        )
        for each in metrics.periods
        if each.calls
    ]
    _table((metrics.unit.upper(), "CALLS", "FAILED", "FAULTS"), periods)


def _say_findings(metrics: "Metrics") -> None:
    from allheard.core.reports.contributions import HEADS, LEGEND

    for title, rows in (("EXPERT", metrics.findings_by_expert), ("MODEL", metrics.findings_by_model)):
        heads = (f"FINDINGS BY {title}", *map(str.upper, HEADS))
        _table(heads, [(one_line(row.name, 60), *row.cells) for row in rows])
    if metrics.findings_by_expert:
        say(LEGEND, "dim")


def _row(row: "CallFigures") -> tuple[str, ...]:
    median, p95 = (row.latency.median, row.latency.p95) if row.latency else (None, None)
    failed = f"{row.failures:,} ({_share(row.failure_rate)})"
    return one_line(row.name, 60), f"{row.calls:,}", failed, _seconds(median), _seconds(p95), str(row.cost)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        say()
        say_table(header, rows)


def _share(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def _seconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds:.1f} s"
