"""What an agent is told: short enough for its context, with the gaps in plain view and the next step."""

from typing import Any

from allheard.core.result.as_json import as_json
from allheard.core.result.result import Result
from allheard.core.result.stand_ins import stand_ins
from allheard.core.result.summary import Summary
from allheard.core.surface import Discussion, FailedQuestion, Task, Verdict, source_note, verdict_line
from allheard.core.text import listed, one_line, printable

ToolResult = dict[str, Any]
_LEFT_OUT = 50
_CHARACTERS = 48_000
"""For all the texts of one result. Clients cut off what passes about 25,000 tokens."""


def progress_of(discussion: Discussion) -> str:
    if not discussion.rounds:
        return "Preparing the first round."
    round_ = discussion.rounds[-1]
    turns = ", ".join(f"{turn.expert} {turn.status}" for turn in round_.turns)
    return f"Round {round_.number} of at most {discussion.rounds_allowed}: {turns}."


def result_of(discussion: Discussion, *, full: bool = False) -> ToolResult:
    """While it runs there is no verdict in it, so that none is acted on early."""
    result = Result(discussion)
    failed = [
        question_of(each)
        | {"stand_ins": [offer.name for offer in stand_ins(discussion, discussion.task(each.id))]}
        for each in result.inbox
    ]
    fields = {"id": discussion.id, "state": discussion.state, "failed_questions": failed}
    if discussion.state == "running":
        step = "It is still running. Call `wait` again."
        return fields | {"progress": progress_of(discussion), "next_step": step}
    round_, stored = discussion.voted_round, as_json(discussion, rounds=False)
    votes = list(round_.votes.values()) if round_ else []
    share = _CHARACTERS // (1 + len(votes) if full else 2)
    return fields | {
        **{name: stored[name] for name in ("summary", "verdict", "user_decision", "cost")},
        "gaps": [
            one_line(each, 1000) for each in (*result.caveats, *(gap.message for gap in result.limitations))
        ],
        "left_out": stored["left_out"][:_LEFT_OUT],
        "proposal": _clipped(result.proposal, share) or None,
        "changes": [printable(change.text) for change in result.changes],
        "votes": [_vote_of(turn, share if full else 0) for turn in votes],
        "next_step": _next_step(discussion, result.verdict),
    }


def question_of(failed: FailedQuestion) -> ToolResult:
    explanation = failed.explain()
    return {
        "id": failed.id,
        "discussion": failed.discussion,
        "expert": failed.expert,
        "kind": failed.fault.kind,
        "message": explanation.sentence,
        "remedy": explanation.next_step,
        "severity": failed.severity,
        "retrying_by_itself": not failed.escalated,
    }


def listing_of(summary: Summary) -> ToolResult:
    return {
        "id": summary.id,
        "title": summary.title,
        "state": summary.state,
        "summary": None if summary.state == "running" else verdict_line(summary.verdict),
        "failed_questions": summary.open_questions,
    }


def _vote_of(turn: Task, characters: int) -> ToolResult:
    vote: ToolResult = {"expert": turn.expert, "status": turn.status, "position": turn.position}
    if turn.answer:
        vote |= {"reason": one_line(turn.answer.reason, 1000), "by": source_note(turn) or turn.model}
        vote |= {"text": _clipped(turn.answer.text, characters)} if characters else {}
    return vote


def _clipped(text: str, characters: int) -> str:
    cut = len(text) - characters
    return printable(text[:characters]) + (f"\n[{cut:,} more characters are left out.]" if cut > 0 else "")


def _next_step(discussion: Discussion, verdict: Verdict) -> str:
    if discussion.stopped_by in ("budget", "deadline"):
        return f"Tell the user that it reached its {discussion.stopped_by}: allheard resume {discussion.id}"
    if discussion.state == "interrupted":
        return "It was interrupted. Call `retry` with its id to go on where it stopped."
    if verdict.reason == "unread":
        return (
            "This is no approval: the panel did not read every changed file (see `left_out`). Review again "
            "without excluding any, or tell the user, who alone can accept that: "
            f"allheard continue {discussion.id}. Then call `wait` with for_user=true."
        )
    if verdict.decision == "incomplete":
        missing = f" Not heard: {listed(verdict.missing)}." if verdict.missing else ""
        return (
            f"This is neither approval nor rejection.{missing} If the fault may have passed, call `retry` "
            "once. Otherwise tell the user, who can answer in the allheard dashboard, and call `wait` with "
            "for_user=true."
        )
    if verdict.decision == "rejected":
        return "Do not go ahead as proposed. Meet the objections and ask again, or show the user both sides."
    subject = "the proposal, which may itself advise against" if discussion.lead else "the text as it was"
    return f"The panel approved {subject}. Meet any conditions in the votes, and tell the user of any gaps."
