"""What a result opens with: the recommendation, and what the panel changed in it."""

import re
from itertools import islice
from typing import NamedTuple

from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.state import Discussion
from allheard.core.result.prose import paragraphs, whole_sentences

_WIDTH = 1200
_AS_A_HEADING = r"^(?:#{1,6} |\*\*)\W{0,4}recommendation: ([^*\n]{1,200}+)\**+$"
_PREAMBLE = (
    r"[^.:]{0,20}\b(?:here is|here's|hier ist)\b[^.:]{0,60}(?:proposal|recommendation|vorschlag)[^.:]*+[.:]?"
)


class ProposalChange(NamedTuple):
    round: int
    text: str
    """These are the lead's words."""


def recommendation(discussion: Discussion) -> str:
    """The opening of the last proposal, as Markdown. Empty for a review, and without a proposal."""
    round_ = discussion.voted_round
    if round_ is None or discussion.setup.mode == "review":
        return ""
    proposal = without_marker(discussion.proposal(round_) or "")
    if heading := re.search(_AS_A_HEADING, proposal[:300], re.IGNORECASE | re.MULTILINE):
        return whole_sentences(heading[1], _WIDTH)
    telling = (each for each in paragraphs(proposal) if not re.fullmatch(_PREAMBLE, each, re.IGNORECASE))
    opening = list(islice(telling, 2))
    introduces_the_next = opening and opening[0].rstrip("*_").endswith(":")
    text = "\n\n".join(opening if introduces_the_next else opening[:1])
    return text if 0 < len(text) <= _WIDTH else whole_sentences(text or proposal, _WIDTH)


def changes(discussion: Discussion) -> list[ProposalChange]:
    """There is one change for each revision."""
    versions = [
        (each.number, each.lead.answer) for each in discussion.rounds if each.lead and each.lead.answer
    ]
    return [
        ProposalChange(number, whole_sentences(answer.reason, 2000) or "The lead did not say what changed.")
        for number, answer in versions[1:]
    ]
