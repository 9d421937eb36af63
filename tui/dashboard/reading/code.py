"""Code and diffs, in the theme's colours."""

from functools import lru_cache
from typing import Any

from textual.content import Content

from allheard.tui.dashboard.reading.page import ACCENT, MUTED, WARNING
from allheard.tui.dashboard.signs import TEXTUAL_STYLES

_DIFF = {"+": TEXTUAL_STYLES["good"], "-": TEXTUAL_STYLES["bad"], "@": ACCENT}
_TOKENS = {
    "Keyword": ACCENT,
    "Comment": f"italic {MUTED}",
    "String": TEXTUAL_STYLES["good"],
    "Number": WARNING,
    "Function": "bold",
    "Class": "bold",
    "Tag": ACCENT,
}
# Some lexers need quadratic time for a long line, and nobody reads one as code.
_LONGEST_LINE = 400


def highlighted(code: str, language: str) -> Content:
    lines = code.split("\n")
    if language in ("diff", "patch"):
        return Content("\n").join(Content.assemble((line, _DIFF.get(line[:1], ""))) for line in lines)
    if not language or max(map(len, lines)) > _LONGEST_LINE or (lexer := _lexer(language)) is None:
        return Content(code)
    return Content.assemble(*((text, _style(token)) for token, text in lexer.get_tokens(code)))


@lru_cache(maxsize=256)
def _style(token: tuple[str, ...]) -> str:
    return next((_TOKENS[name] for name in token if name in _TOKENS), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments import lexers

    # Asking for an unknown name would search every installed package for a plug-in.
    if not any(language in aliases for _, aliases, _, _ in lexers.get_all_lexers(plugins=False)):
        return None
    return lexers.get_lexer_by_name(language, stripnl=False, ensurenl=False)
