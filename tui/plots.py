"""Plots. Import this only where one is drawn: plotext is slow to load."""

from math import ceil

from textual.app import RenderResult
from textual.content import Content
from textual_plotext import PlotextPlot

from allheard.tui.screens.metrics_tables import SERIES


class Bars(PlotextPlot):
    """Stacked bars over time."""

    DEFAULT_CSS = "Bars { padding: 0 1; } Bars.empty { content-align: center middle; color: $text-muted; }"

    def __init__(self, *, id: str, classes: str) -> None:
        super().__init__(id=id, classes=classes)
        self.theme = "clear"  # No colours of its own, so that it suits every theme.
        self._labels: list[str] = []
        self._series: list[list[float]] = []
        self._when_empty = ""

    def plot(self, labels: list[str], series: list[list[float]], when_empty: str) -> None:
        self._labels, self._series, self._when_empty = labels, series, when_empty
        self.set_class(not any(map(any, series)), "empty")
        self.refresh()

    def render(self) -> RenderResult:
        if not any(map(any, self._series)) or self.size.width < 20 or self.size.height < 3:
            return Content(self._when_empty if self.has_class("empty") else "")
        plot, places = self.plt, range(len(self._labels))
        plot.clear_figure()
        plot.frame(False)
        # Tallest first and the others over it, since plotext draws a line even for a bar of no height.
        for depth in range(len(self._series), 0, -1):
            tops = [sum(each[place] for each in self._series[:depth]) for place in places]
            if drawn := [place for place in places if self._series[depth - 1][place]]:
                sign, colour = SERIES[depth - 1]
                for place in drawn:
                    plot.rectangle(
                        [place - 0.3, place + 0.3], [0, tops[place]], marker=sign, color=colour, fill=True
                    )
        top = max(map(sum, zip(*self._series, strict=True)))
        plot.xlim(-0.6, len(places) - 0.4)
        plot.ylim(0, top)
        plot.yticks([0, top], ["0 ", f"{top:,} " if isinstance(top, int) else f"{top:.2f} "])
        step = ceil(len(places) * (len(self._labels[0]) + 4) / self.size.width)
        marked = list(places[::-step])[::-1]
        plot.xticks(marked, [self._labels[place] for place in marked])
        return super().render()
