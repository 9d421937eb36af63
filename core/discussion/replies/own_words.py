"""What an expert says itself: an answer without its code, its quotations and its reasoning."""

import re
from collections.abc import Iterator

_REASONING = "(?:think|thinking|thought|reasoning)"
REASONING_TAG = re.compile(rf"</?{_REASONING}>|\[/?THINK\]", re.IGNORECASE)
_LIST_ITEM = r"[ \t]*(?:[-*+] +|\d{1,3}[.)] +)?"
_FENCE = re.compile(rf"{_LIST_ITEM}(`{{3,}}|~{{3,}})")
_QUOTED_LINE = re.compile(rf"{_LIST_ITEM}>|    |\t")
_ENCLOSURES = {
    "<pre": "</pre>",
    "<code": "</code>",
    "<blockquote": "</blockquote>",
    "<!--": "-->",
    '"""': '"""',
    '"': '"',
    "“": "”",
    "„": "“",
    "«": "»",
}
_OPENERS = tuple(_ENCLOSURES)
_QUOTED_WORDS = re.compile(
    r'`[^`]{0,2000}`|"[^"]{0,2000}"|[“„][^“”„]{0,2000}[“”]|«[^«»]{0,2000}»|~~[^~]{0,2000}~~|<!--[^<>]{0,2000}>'
)


def outside_reasoning(text: str) -> tuple[int, int]:
    """Where the answer proper starts and ends. A tag inside a sentence is only being talked about."""
    start, end = 0, len(text)
    for tag in REASONING_TAG.finditer(text):
        at_an_edge = (
            text[tag.start() - 1 : tag.start()] in ("", "\n") or text[tag.end() : tag.end() + 1] in "\r\n"
        )
        if tag[0][1] != "/":
            end = min(end, tag.start()) if at_an_edge else end
        elif at_an_edge or end < len(text):
            start, end = tag.end(), len(text)
    return start, end


def own_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its offset. One that is not the expert's own is empty."""
    start, end = outside_reasoning(text)
    fence = closer = ""
    for line in text[start:end].split("\n"):
        offset, start = start, start + len(line) + 1
        if not (bare := line.strip()):
            closer = closer if len(closer) > 1 else ""  # A stray quote mark reaches to its paragraph's end.
            continue
        opening = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif closer:
            closer = "" if closer in line else closer
        elif opening and opening[1] not in line[opening.end() :]:
            fence = opening[1]
        elif not _QUOTED_LINE.match(line) and not (closer := _left_open(bare)):
            yield offset, line
            continue
        yield offset, ""


def without_quoted_words(line: str) -> str:
    """The line, as long as it was, with blanks for what it quotes or strikes out."""
    return _QUOTED_WORDS.sub(lambda quoted: " " * len(quoted[0]), line)


def _left_open(line: str) -> str:
    """What will close the quotation that this line opens, if it goes on below."""
    if not line.startswith(_OPENERS):
        return ""
    opener = next(filter(line.startswith, _OPENERS))
    return "" if _ENCLOSURES[opener] in line[len(opener) :] else _ENCLOSURES[opener]
