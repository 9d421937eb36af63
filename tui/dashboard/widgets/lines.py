"""A scrolling widget that paints only the lines in view."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style


class Lines(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {"lines--cursor"}
    DEFAULT_CSS = """
    Lines {
        overflow-x: hidden;
        overflow-y: auto;
        scrollbar-size-vertical: 1;
        background: $background;
    }
    Lines > .lines--cursor {
        background: $block-cursor-blurred-background;
        text-style: $block-cursor-blurred-text-style;
    }
    Lines:focus > .lines--cursor {
        background: $block-cursor-background;
        text-style: $block-cursor-text-style;
    }
    """

    @property
    def room(self) -> int:
        """A line is this wide. The scroll bar's column is kept free, so that nothing wraps anew for it."""
        return max(1, self.content_region.width - 1)

    def with_cursor(self, line: Content) -> Content:
        if self.get_component_styles("lines--cursor").text_style.reverse:  # Colours would turn into patches.
            return Content.styled(line.plain, "reverse")
        return line.stylize_before(self.get_visual_style("lines--cursor"))

    def paint(self, line: Content) -> Strip:
        base = self.visual_style
        segments = [Segment(text, _rich(style)) for text, style in line.render(base, end="")]
        return Strip(segments).adjust_cell_length(self.size.width, _rich(base))


@lru_cache(maxsize=512)
def _rich(style: Style) -> RichStyle:
    return style.rich_style
