"""Plots. Import this only where one is drawn: plotext is slow to load."""

from math import ceil
from typing import Any

from textual.app import RenderResult
from textual.content import Content
from textual_plotext import PlotextPlot

from allheard.core.surface import dollars
from allheard.tui.dashboard.screens.metrics.tables import SERIES

_WIDEST = 10


class Bars(PlotextPlot):
    """The bars are stacked, and run over time."""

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
        plot: Any = self.plt  # Its stubs have the wrong types for a rectangle.
        places = range(len(self._labels))
        plot.clear_figure()
        plot.frame(False)
        top = max(map(sum, zip(*self._series, strict=True)))
        top_label = f"{top:,} " if isinstance(top, int) else f"{dollars(top)} "
        # In whole columns, so that all bars come out equally wide.
        columns = self.size.width - len(top_label)
        pitch = min(columns / len(places), _WIDEST)
        lefts, thickness = [int(place * pitch) for place in places], max(int(pitch) - 2, 0)
        # The tallest first, and the others over it. Plotext would draw a line for a bar of no height.
        for depth in reversed(range(len(self._series))):
            sign, colour = SERIES[depth]
            for place in (place for place in places if self._series[depth][place]):
                height = sum(each[place] for each in self._series[: depth + 1])
                sides = [lefts[place], lefts[place] + thickness]
                plot.rectangle(sides, [0, height], marker=sign, color=colour, fill=True)
        plot.xlim(0, columns - 1)
        plot.ylim(0, top)
        plot.yticks([0, top], ["0 ", top_label])
        marked = places[:: -ceil((len(self._labels[0]) + 4) / pitch)][::-1]
        plot.xticks(
            [lefts[place] + thickness // 2 for place in marked], [self._labels[place] for place in marked]
        )
        return super().render()
