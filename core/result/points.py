"""Conditions, concerns and objections: each once, with who raised it and whether it still stands."""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Literal, NamedTuple, get_args

from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.state import Discussion
from allheard.core.patterns import lazy_pattern
from allheard.core.result.voices import Voice
from allheard.core.text import count, listed

PointStanding = Literal["still stands", "may still stand", "not heard since", "not raised again"]

_STANDINGS: tuple[PointStanding, ...] = get_args(PointStanding)
_KINDS: dict[Position, str] = {
    "OBJECTION": "objection",
    "CONCERN": "concern",
    "SUPPORT_WITH_CONDITIONS": "condition",
}
_SEARCHED = 20_000
_CITATION = lazy_pattern(r"\[S\d[^\[\]]*\]")
_WORD = lazy_pattern(r"\w+(?:[.,]\d+)*|-(?=\d)|[<>=≤≥≠%$€+#/]|!=")
_UPHELD = lazy_pattern(
    r"\bstill (?:appl|stand|hold|open|unmet|unresolved|unaddressed)|\b(?:as|same as) before\b|\bweiterhin\b"
    r"|\b(?:condition|concern|objection|point)s?\b[^.\n]{0,80}?"
    r"\b(?:remains?\b|stands?\b|persist|unchanged|not (?:been )?(?:addressed|met|resolved))",
    re.IGNORECASE,
)
_OF_UPHOLDING = ("still ", "as before", "weiterhin", "condition", "concern", "objection", "point")
_MOST_LINES = 200
_DENIED = lazy_pattern(r"\b(?:no|none|neither|nothing)\b", re.IGNORECASE)
_ARTICLES = frozenset({"a", "an", "the"})


class Point(NamedTuple):
    kind: str
    """`objection`, `concern` or `condition`: the strongest that anyone who last raised it gave."""
    text: str
    """Whole sentences, with the citations of everyone who raised it."""
    raised: list[Voice]
    standing: PointStanding
    """A point about an earlier version may still stand while its author's vote is no milder."""

    @property
    def raised_by(self) -> str:
        """It reads like "coder and security in round 1; tester in rounds 1 and 2"."""
        rounds: dict[str, list[str]] = {}
        for voice in self.raised:
            rounds.setdefault(voice.who, []).append(str(voice.round))
        names: dict[str, list[str]] = {}
        for who, numbers in rounds.items():
            names.setdefault(f"round{'s' * (len(numbers) > 1)} {listed(numbers)}", []).append(who)
        return "; ".join(f"{listed(whos)} in {when}" for when, whos in names.items())


def points_of(discussion: Discussion, votes: list[Voice]) -> list[Point]:
    """Those that still stand come first, and among them the strongest."""
    groups: dict[tuple[str, ...], list[Voice]] = {}
    for voice in votes:
        if voice.position in _KINDS:
            groups.setdefault(_gist(voice.reason) or (voice.task, ""), []).append(voice)
    upholds = cache(partial(_upholds, discussion))  # Each earlier point of a voter asks it of the same vote.
    found = []
    for raised in groups.values():
        standings = (_standing(discussion, each, votes, upholds) for each in raised)
        found.append(_point(raised, min(standings, key=_STANDINGS.index)))
    return sorted(
        found, key=lambda each: (_STANDINGS.index(each.standing), [*_KINDS.values()].index(each.kind))
    )


def merged_points(points: list[Point]) -> list[Limitation]:
    """E403 notes where several experts gave the same reason."""
    merged = sum(len({voice.expert for voice in point.raised}) > 1 for point in points)
    message = (
        f"{count(merged, 'finding')} came from several experts. Each appears once, with all its citations."
    )
    return [Limitation("E403", message)] if merged else []


def _gist(reason: str) -> tuple[str, ...]:
    """Only the same words are equal: one "not" or one digit makes it another point."""
    return tuple(
        word for word in _WORD.findall(_CITATION.sub("", reason).casefold()) if word not in _ARTICLES
    )


def _standing(
    discussion: Discussion, raised: Voice, votes: list[Voice], upholds: Callable[[str], bool]
) -> PointStanding:
    """Every later vote of its author has to carry a point on."""
    standing: PointStanding = "still stands"
    last = raised
    for last in (each for each in votes if each.expert == raised.expert and each.round > raised.round):
        if upholds(last.task):
            continue
        if last.position not in [*_KINDS][: [*_KINDS].index(raised.position) + 1]:
            return "not raised again"
        standing = "may still stand"
    voted = discussion.voted_round
    return standing if voted and last.round == voted.number else "not heard since"


def _upholds(discussion: Discussion, task: str) -> bool:
    """It tells whether the voter says that what it raised before still applies."""
    answer = discussion.tasks[task].answer
    text = answer.text[-_SEARCHED:].lower() if answer else ""
    # The pattern is slow, so it reads only the lines that hold one of its words.
    found = (each.start() for word in _OF_UPHOLDING for each in re.finditer(word, text))
    lines = {text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0] for at in islice(found, _MOST_LINES)}
    sentences = re.split(r"[.;!?\n]", "\n".join(lines))
    return any(_UPHELD.search(each) and not _DENIED.search(each) for each in sentences)


def _point(raised: list[Voice], standing: PointStanding) -> Point:
    latest = {voice.position for voice in raised if voice.round == raised[-1].round}
    text = raised[0].reason or "No reason was given."
    others = {number for voice in raised[1:] for number in cited_sources(voice.reason)}
    if others and (more := sorted(others - cited_sources(text))):
        words = text.removesuffix(".")
        citations = "".join(f"[S{number}]" for number in more)
        text = f"{words}{'' if words.endswith(']') else ' '}{citations}{text[len(words) :]}"
    return Point(
        next(kind for position, kind in _KINDS.items() if position in latest), text, raised, standing
    )
