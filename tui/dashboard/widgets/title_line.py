"""The top line of a screen."""

from textual.content import Content
from textual.widgets import Static


class TitleLine(Static):
    DEFAULT_CLASSES = "title-line"

    def __init__(self, title: str = "") -> None:
        super().__init__(self._line(title))

    def say(self, *parts: Content | str) -> None:
        self.update(self._line(*parts), layout=False)

    @staticmethod
    def _line(*parts: Content | str) -> Content:
        said = (Content(part) if isinstance(part, str) else part for part in parts if part)
        return Content.assemble(
            ("allheard  ", "bold $accent"), Content.styled(" · ", "$text-muted").join(said)
        )
