"""Other people's text inside our Markdown, such that no renderer finds a heading, HTML, a link or an image.

Whatever renderers might read differently is escaped, so safety never rests on guessing what counts as code.
"""

import json
import re
from collections.abc import Iterator

from allheard.core.fences import code_blocks
from allheard.core.text import printable

_MENTION = r"(?<![\w`/@])@[A-Za-z][\w/-]{0,80}+(?!`)"
_MARKUP = r"<(?!\s)|&(?=#|\w{2,32};)|\][(:]|!\[|\[(?=[!^])"
_PLAIN = re.compile(rf"{_MENTION}|{_MARKUP}|[\\`*|]|~(?!\$)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*+\s*+$)")
# An address is one token, since a renderer that links it swallows any backtick up to an ASCII space.
_INLINE = re.compile(
    r"(?=[:w@`\\|<&\]!\[])(?:(?P<address>(?:://|www\.|@(?<=\w@))[^ \t]++)"
    r"|(?P<code>(`{1,3}+)(?!`).{1,400}?(?<!`)\3(?!`))"
    rf"|\\[!-;=-~]|\\|`++|\||{_MENTION}|{_MARKUP})",
    re.IGNORECASE,
)
_IN_AN_ADDRESS = re.compile(rf"{_MARKUP}|[\\`|]")
_REPLACEMENTS = {"<": "&lt;", "&": "&amp;", "](": "] (", "]:": "]\\:", "![": "!\\["}
_CONTAINERS = re.compile(r"(?>(?:[ \t>]++|[-*+][ \t]|\d{1,9}[.)][ \t])*)")
_HEADING = re.compile(r"#{1,6}+(?:[ \t]|$)")
_OPENS_A_BLOCK = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=[-+>#=~]|\*(?:\s|[*\s]*$)|_[_\s]*$)")
_DRAWN_NOT_SHOWN = ("mermaid", "geojson", "topojson", "stl", "math", "suggestion")


def flat(text: str) -> str:
    return re.sub(r"\s+", " ", printable(text))


def plain(text: str) -> str:
    """The text is shown letter for letter, on one line."""
    return _PLAIN.sub(_escaped, flat(text))


def code(text: str) -> str:
    ticks = _ticks_around(text := flat(text).strip() or "…", 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def inline(line: str, *, near_a_table: bool = False) -> str:
    """Emphasis and code stay. A link shows its address, and a mention notifies nobody."""

    def safe(match: re.Match[str]) -> str:
        token = match[0]
        if match["address"]:
            return _IN_AN_ADDRESS.sub(_escaped, token)
        if match["code"]:
            is_split = "]:" in token or (near_a_table and "|" in token)
            return _PLAIN.sub(_escaped, token) if is_split else token
        if token[0] == "`":
            return "\\`" * len(token)
        return token if token == "|" or (token[0] == "\\" and len(token) == 2) else _escaped(match)

    return _INLINE.sub(safe, line)


def not_a_block(line: str) -> str:
    """A line that is read as a paragraph, however it starts."""
    opening = _OPENS_A_BLOCK.match(line := line.strip())
    return f"{opening[0]}\\{line[opening.end() :]}" if opening else line


def fenced(text: str, language: str = "") -> str:
    ticks = _ticks_around(text := printable(text), 3)
    return f"{ticks}{'' if language.lower() in _DRAWN_NOT_SHOWN else language}\n{text}\n{ticks}"


def quoted(markdown: str) -> str:
    """A block quote, so that every line shows whose it is and nothing left open can outlast it."""
    return "\n".join(f"> {line}" if line else ">" for line in unquoted(markdown).split("\n"))


def unquoted(markdown: str) -> str:
    """It has no heading, no HTML and no open fence, so the document around it keeps its form."""
    return "\n".join(_safe_lines(printable(markdown))).strip("\n")


def yaml(text: str) -> str:
    """JSON's string is one in YAML too. `<` is escaped for viewers that take it for Markdown."""
    text = flat(text)
    return (
        text
        if re.fullmatch(r"[\w-]+", text)
        else json.dumps(text, ensure_ascii=False).replace("<", "\\u003c")
    )


def _escaped(match: re.Match[str]) -> str:
    token = match[0]
    return f"`{token}`" if token[0] == "@" else _REPLACEMENTS.get(token) or f"\\{token}"


def _ticks_around(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)


def _safe_lines(text: str) -> Iterator[str]:
    lines, previous = text.split("\n"), ""
    has_table = any(("|" in line or ":" in line) and not line.strip(" \t>|:-") for line in lines)
    for line, is_code in _lines_and_code(text):
        if is_code:
            yield from ("", line, "") if previous else (line, "")
            previous = ""
            continue
        prefix = containers[0] if (containers := _CONTAINERS.match(line)) else ""
        rest, bare = line[len(prefix) :], line.strip(" \t>")
        apart = True
        if _HEADING.match(rest):
            words = inline(rest.strip("# \t").replace("**", ""), near_a_table=has_table)
            line, apart = f"{prefix}**{words}**" if words else "", not prefix
        elif bare and bare[0] in "=-" and not bare.strip(bare[0]):  # It would underline a heading.
            apart = line.startswith("---") and line.rstrip() == bare
            line = line if apart else line.replace(bare[0], f"\\{bare[0]}", 1)
        else:
            escape = "\\" if rest.startswith("~~~") else ""
            line, apart = prefix + escape + inline(rest, near_a_table=has_table), False
        for each in ("", line, "") if apart else (line if line.strip() else "",):
            if each or previous:
                yield (previous := each)


def _lines_and_code(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and each code block as a whole, in a fence of ours. One in a quotation stays lines."""
    start = 0
    for block in code_blocks(text):
        if ">" not in block.margin:
            yield from ((line, False) for line in text[start : block.start].split("\n")[:-1])
            indent, start = len(block.margin), block.end
            lines = text[block.body_start : block.body_end].removesuffix("\n").split("\n")
            language = re.split(r"[^\w+#-]", block.info)[0][:20]
            yield fenced("\n".join(line[:indent].lstrip() + line[indent:] for line in lines), language), True
    yield from ((line, False) for line in text[start:].split("\n"))
