"""What the form's brief comes to, before anything is sent."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from allheard.core.discussion.setup import Setup
from allheard.core.engine.preflight import Preflight
from allheard.core.text import count, one_line, printable

_LISTED = 200


class Preview(VerticalScroll):
    DEFAULT_CSS = """
    Preview { padding: 0 1; }
    Preview > #problem { color: $text-error; }
    Preview > .empty { display: none; }
    """

    def compose(self) -> ComposeResult:
        self.border_title = "Before it starts"
        yield Static(id="problem")
        yield Static(id="terms")
        yield Static(id="sources")
        yield Static(id="seats")

    def on_mount(self) -> None:
        self.complain("")

    def complain(self, problem: str) -> None:
        """The terms of an earlier brief would mislead, so they go."""
        self._put(
            problem=Content(problem and f"✗ {printable(problem)}"),
            terms=Content(),
            sources=Content(),
            seats=Content(),
        )
        self.border_subtitle = None
        self.scroll_home(animate=False)

    def show(self, setup: Setup, preflight: Preflight) -> None:
        needs, *weaknesses = preflight.rules
        terms = [
            Content(printable(preflight.destinations)),
            Content(printable(f"{needs} {preflight.cost}")),
            *(
                Content.styled(f"! {printable(each)}", "$text-warning")
                for each in (*preflight.warnings, *weaknesses)
            ),
        ]
        sources = [
            *_listing("", preflight.sources, ""),
            *_listing("Left out: ", preflight.left_out, "$text-warning"),
        ]
        self._put(
            problem=Content(),
            terms=Content("\n").join(terms),
            sources=Content("\n").join(sources),
            seats=_seats(setup),
        )
        left_out = f", {len(preflight.left_out):,} left out" if preflight.left_out else ""
        self.border_subtitle = count(len(preflight.sources), "source") + left_out if sources else None

    def _put(self, **parts: Content) -> None:
        for name, content in parts.items():
            part = self.query_one(f"#{name}", Static)
            part.update(content)
            part.set_class(not content, "empty")


def _listing(prefix: str, lines: tuple[str, ...], style: str) -> list[Content]:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return [Content.styled(prefix + one_line(line, 300), style) for line in (*lines[:_LISTED], *more)]


def _seats(setup: Setup) -> Content:
    experts = [seat.expert for seat in setup.seats]
    width = max(len(expert.name) for expert in experts)
    return Content("\n").join(
        Content.assemble(
            ("lead   " if setup.mode == "ask" and expert is experts[0] else "votes  ", "$text-muted"),
            f"{expert.name:<{width}}  ",
            (one_line(expert.model), "$text-muted"),
        )
        for expert in experts
    )
