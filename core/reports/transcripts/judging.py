"""What an imported turn really is: an answer or a fault. The position that the file gives it has no say."""

import re

from msgspec.structs import replace

from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.replies.choices import NONE, read_choice
from allheard.core.discussion.replies.positions import closing_marker, read_position
from allheard.core.discussion.setup import Text
from allheard.core.limits import ANSWER_BYTES, MB
from allheard.core.recovery.classify import classify, error_message_fault
from allheard.core.recovery.error_text.output import LONGEST
from allheard.core.recovery.faults import Fault
from allheard.core.reports.transcripts.record import OF_A_VOTE, Turn
from allheard.core.text import one_line, printable

# OpenBotMan's own words around a provider's error. Whatever stands inside them is one.
_FRAMES = (
    r"\S{0,12}\s*+\*\*Agent konnte nicht antworten\*\*\s++(?:\*\*Grund:\*\*)?(.*?)(?:\n\n\*[^*]*+\*)?",
    r"((?>(?:[^\n]++|\n(?!\s*\n))*))\s++\S{0,12} ?"
    r"Troubleshooting \(local API at [^\n]*+(?>(?:\n[ \t]++[^\n]*+)*)",
)


def judge(turn: Turn, text: str, is_lead: bool, at: float) -> Answer | Fault:
    """`text` is the turn's, stripped and masked."""
    if len(text) > ANSWER_BYTES // 4 and len(text.encode()) > ANSWER_BYTES:
        return Fault("bad_output", f"The answer is over the limit of {ANSWER_BYTES // MB} MB.")
    marker = closing_marker(text)
    is_vote = (
        turn.position is not None
        if turn.purpose == "check"
        else turn.purpose in ("turn", *OF_A_VOTE) and not is_lead
    )
    reason = marker.reason if marker else ""
    if turn.by_hand and is_vote and turn.position not in (None, "PROPOSAL"):
        return Answer(Text(text), turn.position, reason if marker else one_line(text, 2000))
    if not printable(text[:LONGEST]).strip(" \t\n\u200b\ufeff"):
        return Fault("bad_output", "The answer is empty.")
    if not turn.by_hand and (fault := _error(text, turn.is_error, marker is not None, at)):
        return fault
    if is_lead:
        if marker and not reason and not text[: marker.start].strip(" \n*_#"):
            return Fault("bad_output", "The proposal is a marker and nothing else.")
        return Answer(Text(text), "PROPOSAL", reason)
    if not is_vote:
        return Answer(Text(text))
    # Our own export ends an answer that was unclear with the position that the expert gave when asked.
    was_asked = turn.recovered_in and marker and marker.position == turn.position
    if (vote := read_position(text.rpartition("\n\n")[2] if was_asked else text, last_word=True)) is None:
        return Fault("unclear", "The answer gives no single clear position.")
    return Answer(Text(text), vote.position, vote.reason)


def with_choice(answer: Answer, options: tuple[str, ...], is_lead: bool) -> Answer | Fault:
    """Our export ends an unclear answer with the choice that was given when asked. A lead need name none."""
    chosen = read_choice(answer.text, options) or read_choice(answer.text.rpartition("\n\n")[2], options)
    if chosen is None or not options:
        return answer if is_lead else Fault("unclear", "The answer gives no single clear choice.")
    return replace(answer, choice=chosen.option or NONE, reason=answer.reason if is_lead else chosen.reason)


def _error(text: str, is_error: bool, has_marker: bool, at: float) -> Fault | None:
    start = text[:LONGEST]
    for frame in () if has_marker else _FRAMES:
        if framed := re.fullmatch(frame, start, re.DOTALL):
            return classify(now=at, body=framed[1].strip())
    if is_error:
        return classify(now=at, body=start)
    return None if has_marker else error_message_fault(start, at)
