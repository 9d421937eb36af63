"""Conditions, concerns and objections: each once, with who raised it and whether it still stands."""

import re
from typing import Literal, NamedTuple

from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.state import Discussion
from allheard.core.reports.digest.voices import Voice, all_votes
from allheard.core.text import count, listed

Standing = Literal["still stands", "not heard since", "not raised again"]

_STANDINGS: tuple[Standing, ...] = ("still stands", "not heard since", "not raised again")
_KINDS: dict[Position, str] = {
    "OBJECTION": "objection",
    "CONCERN": "concern",
    "SUPPORT_WITH_CONDITIONS": "condition",
}
_CITATION = re.compile(r"\[S\d[^\[\]]*\]")
_WORD = re.compile(r"\w+(?:[.,]\d+)*|-(?=\d)|[<>=≤≥≠%$€+#/]|!=")
_ARTICLES = frozenset({"a", "an", "the"})


class Finding(NamedTuple):
    kind: str
    """`objection`, `concern` or `condition`: the strongest that anyone who last raised it gave."""
    text: str
    """Whole sentences, with the citations of everyone who raised it."""
    raised: list[Voice]
    standing: Standing
    """"not heard since": it is about an earlier version, and its author has not voted on a later one."""

    @property
    def raised_by(self) -> str:
        """Such as "coder and security in round 1; tester in rounds 1 and 2"."""
        rounds: dict[str, list[str]] = {}
        for voice in self.raised:
            rounds.setdefault(voice.who, []).append(str(voice.round))
        names: dict[str, list[str]] = {}
        for who, numbers in rounds.items():
            names.setdefault(f"round{'s' * (len(numbers) > 1)} {listed(numbers)}", []).append(who)
        return "; ".join(f"{listed(whos)} in {when}" for when, whos in names.items())


def findings(discussion: Discussion) -> list[Finding]:
    """Those that still stand first, and among them the strongest."""
    votes = all_votes(discussion)
    last_heard = {voice.expert: voice.round for voice in votes}
    groups: dict[tuple[str, ...], list[Voice]] = {}
    for voice in votes:
        if voice.position in _KINDS:
            groups.setdefault(_gist(voice.reason) or (voice.task, ""), []).append(voice)
    voted = discussion.voted_round.number if discussion.voted_round else 0
    found = [_finding(raised, voted, last_heard) for raised in groups.values()]
    return sorted(
        found, key=lambda each: (_STANDINGS.index(each.standing), [*_KINDS.values()].index(each.kind))
    )


def merged_findings(found: list[Finding]) -> list[Limitation]:
    """E403, where several experts gave the same finding."""
    merged = sum(len({voice.expert for voice in finding.raised}) > 1 for finding in found)
    message = (
        f"{count(merged, 'finding')} came from several experts. Each appears once, with all its citations."
    )
    return [Limitation("E403", message)] if merged else []


def _gist(reason: str) -> tuple[str, ...]:
    """Equal only for the same words: one "not" or one digit makes it another finding."""
    return tuple(
        word for word in _WORD.findall(_CITATION.sub("", reason).casefold()) if word not in _ARTICLES
    )


def _finding(raised: list[Voice], voted: int, last_heard: dict[str, int]) -> Finding:
    standing: Standing = "not raised again"
    if raised[-1].round == voted:
        standing = "still stands"
    elif any(last_heard[voice.expert] == voice.round for voice in raised):
        standing = "not heard since"
    latest = {voice.position for voice in raised if voice.round == raised[-1].round}
    text = raised[0].reason or "No reason was given."
    others = {number for voice in raised[1:] for number in cited_sources(voice.reason)}
    if others and (more := sorted(others - cited_sources(text))):
        words = text.removesuffix(".")
        citations = "".join(f"[S{number}]" for number in more)
        text = f"{words}{'' if words.endswith(']') else ' '}{citations}{text[len(words) :]}"
    return Finding(
        next(kind for position, kind in _KINDS.items() if position in latest), text, raised, standing
    )
