"""The metrics as lines of text, and as series to plot."""

from collections.abc import Sequence
from textwrap import fill

from textual.content import Content

from allheard.core.reports.contributions import HEADS, LEGEND
from allheard.core.reports.metrics import CallFigures, Metrics
from allheard.core.text import count, one_line
from allheard.tui.dashboard.widgets.rows import cell

GROUPINGS = ("kind", "expert", "provider")
# A shade as well as a colour, so that the series can be told apart without colour. The last is the rest.
SERIES = (("█", "blue"), ("▓", "magenta"), ("▒", "cyan"), ("▚", "red"), ("░", "green"))
_BAR = 16


def figures(metrics: Metrics) -> list[Content]:
    latency = metrics.total.latency
    named = {
        "discussions": f"{metrics.discussions:,}",
        "affected": f"{metrics.affected:,}",
        "provisional": f"{metrics.provisional:,}",
        "recovered": f"{metrics.recovered:,} of {metrics.failed_questions:,}",
        "retry delay": _seconds(metrics.mean_retry_delay),
        "latency": _seconds(latency.median if latency else None),
        "cost": str(metrics.total.cost).removeprefix("cost "),
    }
    return [Content.assemble((name, "$text-muted"), "\n", (value, "bold")) for name, value in named.items()]


def imported(metrics: Metrics) -> str:
    number = metrics.imported.discussions
    return f"without {count(number, 'imported discussion')}" if number else ""


def failures_over_time(metrics: Metrics, grouping: str) -> list[list[float]]:
    """Each of the worst has a series, and the rest share one."""
    names = _failing(metrics, grouping)
    tallies: list[dict[str, int]] = [getattr(period, f"by_{grouping}") for period in metrics.periods]
    bundles = [*([name] for name in names[: len(SERIES) - 1]), names[len(SERIES) - 1 :]]
    return [[sum(tally.get(name, 0) for name in each) for tally in tallies] for each in bundles if each]


def groups(metrics: Metrics, grouping: str, wide: bool) -> Content:
    failing = _failing(metrics, grouping)

    def label(name: str) -> Content:
        sign, colour = (
            SERIES[min(failing.index(name), len(SERIES) - 1)] if name in failing else (" ", "default")
        )
        return Content.assemble((sign, f"ansi_{colour}"), " ", one_line(name, 24 if wide else 14))

    if grouping == "kind":
        total = sum(metrics.by_kind.values())
        kinds = [(label(kind), f"{n:,}", _share(n / total)) for kind, n in metrics.by_kind.items()]
        return _table(["  kind", "failed", "share"], kinds)
    rows: list[list[Content | str]] = [
        [label(row.name), *_measures(row, wide)] for row in _rows(metrics, grouping)
    ]
    return _table([f"  {grouping}", "failed", "rate", "median", *(["p95"] if wide else []), "cost"], rows)


def stages(metrics: Metrics, wide: bool) -> Content:
    rows: list[list[Content | str]] = []
    for row in metrics.by_stage:
        filled = round((row.rate or 0) * _BAR)
        bar = Content.assemble(("━" * filled, "$success"), ("─" * (_BAR - filled), "$text-muted"))
        done = f"{row.recovered:,}/{row.tried:,}"
        rows.append([row.stage.replace("_", " "), *([bar] if wide else []), done, _share(row.rate)])
    return _table(["stage", *([""] if wide else []), "", "rate"], rows, 2 if wide else 1)


def findings(metrics: Metrics, width: int) -> Content:
    if not metrics.findings_by_expert:
        return Content.styled("No review was held in this time.", "$text-muted")
    tables = [
        _table(
            [title, *HEADS],
            [[one_line(row.name, max(width - 64, 12)), *row.cells] for row in rows],
            1 + (width >= 110),
        )
        for title, rows in (("expert", metrics.findings_by_expert), ("model", metrics.findings_by_model))
    ]
    return Content("\n\n").join([*tables, Content.styled(fill(LEGEND, max(width - 6, 20)), "$text-muted")])


def _rows(metrics: Metrics, grouping: str) -> list[CallFigures]:
    return metrics.by_expert if grouping == "expert" else metrics.by_provider


def _failing(metrics: Metrics, grouping: str) -> list[str]:
    if grouping == "kind":
        return list(metrics.by_kind)
    return [row.name for row in _rows(metrics, grouping) if row.failures]


def _measures(row: CallFigures, wide: bool) -> list[str]:
    median, p95 = (row.latency.median, row.latency.p95) if row.latency else (None, None)
    latencies = [_seconds(median), _seconds(p95)] if wide else [_seconds(median)]
    return [f"{row.failures:,}/{row.calls:,}", _share(row.failure_rate), *latencies, str(row.cost)]


def _table(heads: list[str], rows: Sequence[Sequence[Content | str]], gap: int = 2) -> Content:
    lines = [[Content.styled(head, "$text-muted") for head in heads]]
    lines += ([Content(each) if isinstance(each, str) else each for each in row] for row in rows)
    widths = [max(each.cell_length for each in column) for column in zip(*lines, strict=True)]
    return Content("\n").join(
        Content(" " * gap).join(cell(each, widths[index], right=index > 0) for index, each in enumerate(line))
        for line in lines
    )


def _seconds(seconds: float | None) -> str:
    return "–" if seconds is None else f"{seconds:.1f} s"


def _share(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
