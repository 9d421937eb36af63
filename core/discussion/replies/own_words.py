"""Its place in the answer, and what stands around it, tell whether a marker is the expert's own word."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Literal, NamedTuple

from allheard.core.fences import code_blocks
from allheard.core.patterns import lazy_pattern
from allheard.core.text import one_line

_REASONING = "(?:think|thinking|thought|reasoning)"
REASONING_TAG = re.compile(
    rf"<(?:\|channel\|>analysis<\|message\||{_REASONING}|(/{_REASONING}|\|channel\|>final<\|message\|))>"
    r"|\[(/)?THINK\]",
    re.IGNORECASE,
)
_NEARBY = 300
_REASON_WIDTH = 2000
_WORDS_COMPARED = 24
# What may lead up to a marker without making a mention of it: "Here is my final vote:".
_ANNOUNCING = frozenset(
    """my our the i here is s so thus therefore in final overall position vote verdict stance decision
    line conclusion summary answer recommendation assessment choice opinion opinions view are of each
    finding findings based on given above""".split()  # noqa: SIM905
)
_TYPESETTING = lazy_pattern(
    r"\\[a-z]+|<\|\w+\|>|</?(?:b|i|p|br|em|strong|h\d|answer|final|response|position)>"
)
_SENTENCE_END = lazy_pattern(r"(?:(?<!\.\w)[.!?][*_)]*+\s|[。！？])(?!.*[.!?。！？]\s)")
_SEPARATOR = lazy_pattern(r"[*_`]*+[\s.,;]*+(?:(?:-{1,2}(?![-\w])|[‐-―−:：|])(?:\*\*(?=\s))?\s*+)?")
_HYPOTHETICAL = lazy_pattern(
    r"^(?:#+ )?(?:after|once|if|when|example)(?: \w+){0,4}$|\b(?:reads|says|would be)$", re.IGNORECASE
)
_OPENS_A_QUOTATION = lazy_pattern(r"""[>"'“‘„«]|^(?:\+| {4}|\t)""")
_CLOSES_A_QUOTATION = lazy_pattern(
    r"(?:</(?:pre|code|blockquote|q|del|think\w*)>|-->)[ \t\r]*$", re.MULTILINE
)
_TAKEN_BACK = lazy_pattern(
    r"(?:^|[.!?;(…\n][^\w\n]{0,8}|[-–—] )(?:wait|hold on|hmm+|oops|actually|no|nope|not|correction|edit"
    r"|update|nein|non|warte|moment|espera|attendez)\s*(?:[,.:!)…—]|- |$)"
    r"|\b(?:on (?:a )?(?:second|closer) (?:thought|look|read)|on reflection|scratch that|strike that|kidding"
    r"|(?:no|but) wait|i meant"
    r"|tak(?:e|ing) (?:that|it|this|my \w+) back\b|i (?:\w+ )?(?:retract|withdraw|was wrong)|never ?mind"
    r"|(?:retract|withdraw|chang|revis|revers)\w* my (?:vote|position|mind|support|answer|opinion|choice)"
    r"|(?:ignore|disregard) (?:that|this|my|the above)|not my (?:\w+ )?(?:vote|position|opinion))",
    re.IGNORECASE,
)


class Setting(NamedTuple):
    """How a marker stands in its answer."""

    opens: bool
    """It opens its line or its sentence, so it is given and not talked about."""
    wrapping: Literal["", "code", "quotation"]
    presented: bool
    """The words before it present it as an example or a quotation."""


class Spoken:
    """An answer, with its reasoning and its code found once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.start, self.end = outside_reasoning(text)
        blocks = list(code_blocks(said := text[self.start :]))
        is_all_fenced = len(blocks) == 1 and not (said[: blocks[0].start] + said[blocks[0].end :]).strip()
        self._blocks = [] if is_all_fenced else blocks

    @property
    def unopened_reasoning(self) -> str:
        """What stands before a closing tag that nothing opened. The tag may be a mere quotation."""
        first = REASONING_TAG.search(self.text, 0, self.start)
        return self.text[: first.start()] if first and first.lastindex else ""

    def line_end(self, at: int) -> int:
        return end if (end := self.text.find("\n", at)) >= 0 else len(self.text)

    def before(self, at: int) -> str:
        """The near part of the line that leads up to here."""
        return self.text[max(self.start, at - _NEARBY) : at].rpartition("\n")[2]

    def setting(self, at: int) -> Setting:
        line = _TYPESETTING.sub("", self.before(at))
        ended = _SENTENCE_END.search(line)
        earlier, sentence = (line[: ended.end()], line[ended.end() :]) if ended else ("", line)
        is_disowned = (
            at >= self.end or _leaves_open(earlier) or re.search(r"~~|<!--|//|\[ \]|[❌✗✘]|^\+\S", line)
        )
        opens = _announces(sentence) and not is_disowned
        above = self.text[max(self.start, at - 2 * _NEARBY) : at].rpartition("\n")[0]
        index = bisect_right(self._blocks, at - self.start, key=lambda block: block.start) - 1
        if index >= 0 and at - self.start < (block := self._blocks[index]).end:
            opening, body = self.start + block.start, self.start + block.body_start
            has_company = bool(self.text[max(body, at - _NEARBY) : at].rpartition("\n")[0].strip())
            above = self.text[max(self.start, opening - _NEARBY) : opening]
            if has_company and not block.is_closed:  # The fence may be a slip, so it is only in doubt.
                return Setting(opens, "quotation", _presents(self.text[max(body, at - _NEARBY) : at]))
            return Setting(opens, "code", has_company or _presents(above))
        closed_later = _CLOSES_A_QUOTATION.search(self.text, at, at + _REASON_WIDTH) or _leaves_open(
            self.text[at : at + _REASON_WIDTH].partition("\n")[0].replace("`", "")
        )
        if closed_later or _OPENS_A_QUOTATION.search(sentence) or line.lstrip(" *-").startswith(">"):
            return Setting(opens, "quotation", _presents(above))
        return Setting(opens, "code" if "`" in sentence else "", _presents(above))

    def reason(self, marker_end: int) -> tuple[str, int]:
        """The rest of the marker's line, or else the paragraph after it, and where that ends."""
        near = self.text[marker_end : marker_end + 2 * _REASON_WIDTH]
        line = near.partition("\n")[0]
        is_bare = not any(map(str.isalnum, _TYPESETTING.sub("", line)))
        found = re.match(r".*\s*(?P<words>(?:.+\n?)*)" if is_bare else r"(?P<words>.*(?:\n *[a-z].*)*)", near)
        assert found
        words = re.sub(r"(?:\n(?:`{3,}|~{3,}|</\w+>)|<\|\w+\|>)\s*$", "", f"\n{found['words']}")
        words = re.sub(r"(?i)^\W*reason[*_]*:", ":", words)
        return remark(words, _REASON_WIDTH), marker_end + found.end()


def outside_reasoning(text: str) -> tuple[int, int]:
    """It gives the span of the answer proper. Only reasoning that comes first can be left behind."""
    tags = list(REASONING_TAG.finditer(text)) if "<" in text or "THINK]" in text else []
    if not tags:
        return 0, len(text)
    first, closing = tags[0], next((tag for tag in tags if tag.lastindex), None)
    before = text[: first.start()]
    if first is closing:  # Some servers put the opening tag in the prompt.
        line = before.rpartition("\n")[2]
        is_quoted = line.startswith((">", "+")) or line.endswith((" ", "'", "(")) or _leaves_open(line)
        in_code = any(not block.is_closed for block in code_blocks(before))
        return (0 if is_quoted or in_code else first.end()), len(text)
    if not before.strip():
        return (closing.end(), len(text)) if closing else (0, first.start())
    is_left_open = closing is None and (before.endswith("\n") or text.startswith("\n", first.end()))
    return 0, first.start() if is_left_open else len(text)


def remark(words: str, width: int = 600) -> str:
    """What follows a marker or a label, without the dash and the emphasis that belong to those."""
    words = words.strip()
    if separator := _SEPARATOR.match(words):
        # Signs that touch the first word are part of it, as in `__init__.py` or `*args`.
        words = words[separator.end() :] if separator[0].strip("*_`") or separator[0] == words else words
    words = words.rstrip(" |")
    words = words.removesuffix("]") if "[" not in words else words
    for sign in ("`", "**", "*", "_"):
        inner = words.removeprefix(sign).removesuffix(sign)
        if sign != "`" and words == f"{sign}{inner}{sign}" and " " in inner and sign not in inner:
            words = inner
        elif words.count(sign) % 2 and sign != "_":
            words = words.removesuffix(sign)
    return one_line(words, width)


def takes_back(words: str) -> bool:
    """It tells whether these words, which follow a marker, withdraw it."""
    return _TAKEN_BACK.search(words) is not None


def stands_in(line: str, keyword: str, material: Iterable[str]) -> bool:
    """The material may hold this line with other signs. Only text with the keyword is searched."""
    texts = [text for text in material if keyword in text or keyword.upper() in text]
    if not texts:
        return False
    words = r"[\W_]{1,20}+".join(re.findall(r"[^\W_]+", line)[:_WORDS_COMPARED])
    pattern = re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)
    return any(map(pattern.search, texts))


def _announces(words: str) -> bool:
    return _ANNOUNCING.issuperset(re.findall(r"[^\W\d_]+", words.lower()))


def _presents(above: str) -> bool:
    above = above.rstrip(" \t\r\n*_>")
    if above.rpartition("\n")[2].lstrip().startswith(">"):
        return False  # The colon belongs to quoted code, such as `except Timeout:`.
    sentence = re.split(r"\n|[.!?。] ", above)[-1]
    is_unfinished = sentence[-1:].isalpha() and _HYPOTHETICAL.search(sentence)
    return bool(sentence.endswith((":", "：")) or is_unfinished) and not _announces(sentence)


def _leaves_open(words: str) -> bool:
    return any(sum(map(words.count, marks)) % 2 for marks in ('"', "`", "“”„", "«»"))
