"""Code and diffs, in the theme's colours."""

import re
from functools import cache, lru_cache
from typing import Any

from textual.content import Content

from allheard.tui.dashboard.signs import TEXTUAL_STYLES

ACCENT, MUTED, WARNING = (TEXTUAL_STYLES[name] for name in ("active", "muted", "warn"))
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


def with_code_spans(title: str, style: str = "") -> Content:
    """A title is one plain line, but for the code that it has in back-ticks."""
    parts = re.split("`([^`]+)`", title)
    return Content.assemble(*((part, "$accent" * (at % 2)) for at, part in enumerate(parts))).stylize_before(
        style
    )


@lru_cache(maxsize=256)
def _style(token: tuple[str, ...]) -> str:
    return next((_TOKENS[name] for name in token if name in _TOKENS), "")


@lru_cache(maxsize=256)
def language_of(path: str) -> str:
    """Where several languages claim a file's name, the one that is called by its ending wins."""
    name = path.rpartition("/")[2]
    claims = [aliases for aliases, patterns in _languages() if any(_fits(name, each) for each in patterns)]
    ending = name.rpartition(".")[2].lower()
    return next((ending for aliases in claims if ending in aliases), claims[0][0] if claims else "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    known = any(language in aliases for aliases, _ in _languages())
    return get_lexer_by_name(language, stripnl=False, ensurenl=False) if known else None


def _fits(name: str, pattern: str) -> bool:
    """Compiling a thousand patterns takes longer than drawing the screen, and most are only an ending."""
    return name.endswith(pattern[1:]) if pattern[0] == "*" else name == pattern


@cache
def _languages() -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Asking Pygments for a name that it does not know would search every installed package for a plug-in."""
    from pygments.lexers import get_all_lexers

    return [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
