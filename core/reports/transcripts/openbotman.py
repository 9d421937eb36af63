"""OpenBotMan's two layouts: English from its command line, German from its server and editor extension."""

import re
from collections import Counter
from datetime import UTC, datetime

from allheard.core.discussion.setup import Rules
from allheard.core.reports.transcripts.openbotman_turns import (
    BREAK,
    FLAGS,
    Utterance,
    cut_short,
    participants,
    read_turns,
)
from allheard.core.reports.transcripts.record import BadTranscript, Member, Transcript, Turn
from allheard.core.text import printable

CONSENSUS, NO_CONSENSUS = "consensus", "no consensus"

_FIELD = r"\*\*(?:Date|Participants|Rounds|Status|Duration|Runden|Dauer):\*\*"
_HEADER = (
    rf"^(?P<fields>(?>(?:{_FIELD}.{{0,8000}}+{BREAK}){{2,8}}))(?:---{BREAK})?"
    r"(?:(?=## (?:Round|Runde) \d)|(?P<end>.{0,40}+\s*+\Z|---\s++\*Generated))"
)


def read_openbotman(text: str) -> Transcript:
    if not (header := re.search(_HEADER, text, FLAGS)):
        if re.match(r"\s*+(?:# Discussion: |---\s++topic: )", text):
            raise cut_short("before its first round")
        raise BadTranscript("is no transcript: it is neither OpenBotMan's Markdown nor allheard's JSON.")
    fields = {
        name.lower(): value.strip() for name, value in re.findall(r"\*\*(\w+):\*\*(.*)", header["fields"])
    }
    if header["end"] is not None:
        if _number(fields.get("rounds") or fields.get("runden") or "1") == 0:
            raise BadTranscript("holds no turns: its discussion failed before the first round.")
        raise cut_short("before its first round")
    before, body = printable(text[: header.start()]), text[header.end() :]
    is_english = body[:8].lower() == "## round"
    said = read_turns(body, fields, is_english)
    numbers = {each.round for each in said}
    if len(numbers) < (stated := _number(fields.get("rounds") or fields.get("runden") or "")):
        raise cut_short(f"after {len(numbers)} of its {stated} rounds")
    question, date = (_english_topic(before), fields.get("date", "")) if is_english else _german_topic(before)
    status = fields.get("status", "").lower()
    agreed = "consensus reached" in status or "konsens erreicht" in status
    claimed = NO_CONSENSUS if re.search(r"\b(?:no|kein) ", status) else CONSENSUS if agreed else None
    seconds = _number(fields.get("duration") or fields.get("dauer") or "")
    members, turns = _seated(said)
    spoke = {each.member.name for each in said}
    silent = [each for each in participants(fields) if each.name not in spoke]
    members += [Member(_slug(each.name), each.role, each.model) for each in silent]
    return Transcript(question, members, turns, Rules(rounds=max(numbers)), claimed, _time(date), seconds)


def _english_topic(before: str) -> str:
    start = re.search(r"^#\sDiscussion:", before, FLAGS)
    return before[start.end() if start else 0 :].strip()


def _german_topic(before: str) -> tuple[str, str]:
    """The topic and the date. An editor's log, with headings of its own, may stand before them."""
    front = re.search(
        r"^topic: .*+\n(?:.*+\n){0,200}?date: (.*+)\n(?>(?:\w+: .*+\n){0,9})---[ \t]*+$", before, FLAGS
    )
    start = front.end() if front else max(0, before.rfind("=" * 20 + "\n"))
    title = re.compile(r"^#\s", FLAGS).search(before, start)
    return before[title.end() if title else start :].strip(), front[1] if front else ""


def _seated(said: list[Utterance]) -> tuple[list[Member], list[Turn]]:
    """Two agents of one name stay two."""
    members: dict[tuple[str, int], Member] = {}
    seen = Counter[tuple[int, str]]()
    turns = []
    for each in said:
        name = _slug(each.member.name)
        seen[each.round, name] += 1
        nth = seen[each.round, name]
        seat = Member(f"{name}_{nth}" if nth > 1 else name, each.member.role, each.member.model)
        member = members.setdefault((name, nth), seat)
        turns.append(Turn(each.round, member.name, seat.model, each.text, each.is_error))
    return list(members.values()), turns


def _slug(name: str) -> str:
    """A word that can be typed in a command."""
    return re.sub(r"[\W_]+", "-", name.lower())[:40].strip("-") or "expert"


def _number(field: str) -> int:
    return int(digits[0]) if (digits := re.match(r"\d{1,7}", field)) else 0


def _time(date: str) -> float | None:
    try:
        moment = datetime.fromisoformat(date.strip(" \"'"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
