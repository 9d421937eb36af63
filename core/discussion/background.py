"""What a later discussion is told about an earlier one."""

from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import POSITION_WORDS, verdict_line


def background_of(discussion: Discussion) -> str:
    lines = [f"Question: {discussion.setup.title}", f"Verdict: {verdict_line(verdict_of(discussion))}"]
    if discussion.decision:
        lines.append(
            f"The user decided to {discussion.decision.choice} it. {discussion.decision.reason}".strip()
        )
    if round_ := discussion.voted_round:
        lines.append(f"Proposal:\n{without_marker(discussion.proposal(round_) or '')}")
        lines += [
            f"Raised ({POSITION_WORDS[turn.position]}): {turn.answer.reason}"
            for turn in round_.votes.values()
            if turn.answer and turn.position and turn.position != "SUPPORT" and turn.answer.reason
        ]
    return "\n".join(lines)
