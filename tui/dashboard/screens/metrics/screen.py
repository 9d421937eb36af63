"""Failures, recovery, latency and cost over a span of time."""

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Footer, Static

from allheard.core.reports.metrics import Metrics, collect
from allheard.core.surface import Engine
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.screens.metrics import tables
from allheard.tui.dashboard.widgets.title_line import TitleLine

_DAY = 86_400
_SPANS = (("last 30 days", 30 * _DAY), ("all time", 0), ("last 24 hours", _DAY), ("last 7 days", 7 * _DAY))


class MetricsScreen(BaseScreen[None]):
    AUTO_FOCUS = ""
    DEFAULT_CLASSES = "few-keys"
    DEFAULT_CSS = """
    MetricsScreen Static { text-wrap: nowrap; text-overflow: ellipsis; }
    MetricsScreen #figures { padding: 0 1; }
    MetricsScreen #figures > Static { width: auto; margin-right: 2; }
    MetricsScreen.-wide #figures { margin: 1 0; }
    MetricsScreen.-wide #figures > Static { width: 1fr; }
    MetricsScreen #plots { height: 3fr; min-height: 8; }
    MetricsScreen #failures { width: 3fr; }
    MetricsScreen #spending { width: 2fr; }
    MetricsScreen.-narrow #spending { display: none; }
    MetricsScreen #tables { height: 2fr; min-height: 9; }
    MetricsScreen #tables > .pane { padding: 0 1; }
    MetricsScreen #groups { width: 3fr; }
    MetricsScreen #stages { width: 2fr; }
    MetricsScreen.-narrow #stages { width: 25; }
    MetricsScreen #findings { height: 1fr; padding: 0 1; }
    MetricsScreen #nothing { height: 1fr; content-align: center middle; color: $text-muted; }
    """
    BINDINGS = [
        bind("metrics.by", "b", "group", "Group the failures by kind, expert or provider", "by"),
        bind(
            "metrics.findings",
            "f",
            "findings",
            "Show what each seat finds, or go back to the failures",
            "findings",
        ),
        bind("metrics.span", "t", "span", "Take another span of time", "time"),
        bind("metrics.refresh", "r", "measure", "Measure again", "refresh"),
        bind("metrics.back", "escape", "dismiss", "Go back", "back"),
    ]

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._span = self._grouping = 0
        self._shows_findings = False
        self._metrics: Metrics | None = None

    def compose(self) -> ComposeResult:
        from allheard.tui.dashboard.screens.metrics.plots import Bars

        yield TitleLine("Metrics")
        yield HorizontalGroup(id="figures")
        yield Static("Measuring…", id="nothing")
        yield Horizontal(Bars(id="failures", classes="pane"), Bars(id="spending", classes="pane"), id="plots")
        with Horizontal(id="tables"):
            yield VerticalScroll(Static(), id="groups", classes="pane")
            yield VerticalScroll(Static(), id="stages", classes="pane")
        yield VerticalScroll(Static(), id="findings", classes="pane")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query("#plots, #tables, #findings").set(display=False)
        self.action_measure()

    def on_resize(self) -> None:
        self._draw()

    def action_span(self) -> None:
        self._span = (self._span + 1) % len(_SPANS)
        self.action_measure()

    def action_findings(self) -> None:
        self._shows_findings = not self._shows_findings
        self._draw()
        self.set_focus(self.query_one("#findings") if self._shows_findings else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "group" and self._shows_findings)

    def action_group(self) -> None:
        self._grouping = (self._grouping + 1) % len(tables.GROUPINGS)
        self._draw()

    @work(exclusive=True)
    async def action_measure(self) -> None:
        (words, seconds), now = _SPANS[self._span], self._engine.now()
        since = now - seconds if seconds else 0
        self.query_one(TitleLine).say("Metrics", words, "measuring…")
        self._metrics = metrics = await collect(self._engine.history.outlines(since), since=since, now=now)
        figures = self.query_one("#figures")
        async with figures.batch():
            await figures.remove_children()
            await figures.mount_all(map(Static, tables.figures(metrics)))
        self.query_one(TitleLine).say("Metrics", words, tables.imported(metrics))
        self._draw()

    def _draw(self) -> None:
        from allheard.tui.dashboard.screens.metrics.plots import Bars

        if (metrics := self._metrics) is None:
            return
        self.query("#plots, #tables").set(display=bool(metrics.periods) and not self._shows_findings)
        self.query_one("#findings").display = bool(metrics.periods) and self._shows_findings
        nothing = self.query_one("#nothing", Static)
        nothing.display = not metrics.periods
        span, new = key_for(self, "metrics.span"), key_for(self, "app.new")
        nothing.update(
            Content(f"No model was called in this time. Press {span} for another span, or {new} to ask.")
        )
        grouping, wide = tables.GROUPINGS[self._grouping], self.size.width >= 110
        labels = [period.label for period in metrics.periods]
        failures, spending = self.query(Bars)
        failures.border_title = f"Failures per {metrics.unit}, by {grouping}"
        failures.plot(labels, tables.failures_over_time(metrics, grouping), "No call failed.")
        spending.border_title = f"Known cost per {metrics.unit}"
        spending.plot(labels, [[period.dollars for period in metrics.periods]], "No known cost.")
        for name, title, table in (
            ("groups", f"By {grouping}", tables.groups(metrics, grouping, wide)),
            ("stages", "Recovered, by stage", tables.stages(metrics, wide)),
            (
                "findings",
                "Which seats earn their place in reviews?",
                tables.findings(metrics, self.size.width),
            ),
        ):
            self.query_one(f"#{name}").border_title = title
            self.query_one(f"#{name} Static", Static).update(table)
