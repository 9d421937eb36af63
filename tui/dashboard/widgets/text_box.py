"""A text box holds text of several lines."""

from textual.geometry import Offset
from textual.widgets import TextArea


class TextBox(TextArea):
    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        """While Textual undoes a long paste, it would look for the cursor on a line that is gone."""
        if self.cursor_location[0] >= self.document.line_count:
            return Offset()
        return super().scroll_cursor_visible(center, animate)
