"""What an agent is told: short enough for its context, with the gaps in plain view and the next step."""

from typing import Any

from allheard.core.result.as_json import as_json, finding_json
from allheard.core.result.findings import held_by, is_open, is_slight, place_of
from allheard.core.result.result import Result
from allheard.core.result.stand_ins import stand_ins
from allheard.core.result.summary import Summary
from allheard.core.surface import (
    Discussion,
    FailedQuestion,
    Finding,
    Task,
    source_note,
    verdict_line,
)
from allheard.core.text import listed, one_line, printable, some_of

ToolResult = dict[str, Any]
_LISTED = 50
_OF_A_FINDING = ("id", "standing", "severity", "path", "line", "located", "since", "overruled")
_CHARACTERS = 48_000
"""All the texts of one result share this limit. Clients cut off what passes about 25,000 tokens."""


def progress_of(discussion: Discussion) -> str:
    if not discussion.rounds:
        return "Preparing the first round."
    round_ = discussion.rounds[-1]
    turns = ", ".join(f"{turn.expert} {turn.status}" for turn in round_.turns)
    if not discussion.lead:
        checks = sum(not task.closed for vote in round_.turns for task in vote.children)
        return f"Reviewing: {turns}" + (f"; checks and parts to go: {checks}." if checks else ".")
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
    latest = {
        voice.expert: discussion.tasks[voice.task] for voice in result.votes.in_favour + result.votes.against
    }
    votes = list((round_.votes | latest).values()) if round_ else []
    share = _CHARACTERS // (1 + len(votes) if full else 2)
    if result.choices:
        fields |= {"first_choices": result.choices.line, "choices": stored["choices"]}
    return fields | {
        **{name: stored[name] for name in ("summary", "verdict", "user_decision", "cost")},
        "gaps": [
            one_line(each, 1000) for each in (*result.caveats, *(gap.message for gap in result.limitations))
        ],
        "left_out": stored["left_out"][:_LISTED],
        "looked_up": sorted({path for read in stored["reads"] for path in read["paths"]})[:_LISTED],
        "proposal": _clipped(result.proposal, share) or None,
        "changes": [printable(change.text) for change in result.changes],
        **_findings_of(result, share),
        "votes": [_vote_of(turn, share if full else 0) for turn in votes],
        "next_step": _next_step(result),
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
        "unsettled_findings": summary.unsettled,
    }


def _findings_of(result: Result, characters: int) -> ToolResult:
    """What blocks comes first, so it is never what is left out."""
    shown = result.findings[:_LISTED]
    findings = [
        {name: value for name, value in finding_json(each).items() if name in _OF_A_FINDING}
        | {
            "title": one_line(each.best.title, 300),
            "text": _clipped(each.best.text, characters // len(shown)) if is_open(each) else "",
            "opinions": one_line(held_by(each), 300),
        }
        for each in shown
    ]
    return {} if result.discussion.lead else {"findings": findings, "findings_total": len(result.findings)}


def _vote_of(turn: Task, characters: int) -> ToolResult:
    vote: ToolResult = {"expert": turn.expert, "status": turn.status, "position": turn.position}
    if turn.answer:
        vote |= {"reason": one_line(turn.answer.reason, 1000), "by": source_note(turn) or turn.model}
        vote |= {"text": _clipped(turn.answer.text, characters)} if characters else {}
    return vote


def _clipped(text: str, characters: int) -> str:
    cut = len(text) - characters
    return printable(text[:characters]) + (f"\n[{cut:,} more characters are left out.]" if cut > 0 else "")


def _named(findings: list[Finding]) -> str:
    titles = (
        " ".join(filter(None, (each.id, place_of(each), f"({one_line(each.best.title, 200)})")))
        for each in findings
    )
    return some_of(list(titles), 5)


def _next_step(result: Result) -> str:
    discussion, verdict = result.discussion, result.verdict
    again = f'call `review` again with follows=["{discussion.id}"]'
    blockers = [each for each in result.findings if each.standing in ("blocks", "unsettled")]
    if discussion.stopped_by in ("budget", "deadline"):
        return f"Tell the user that it reached its {discussion.stopped_by}: allheard resume {discussion.id}"
    if discussion.state == "interrupted":
        return "It was interrupted. Call `retry` with its id to go on where it stopped."
    if verdict.blocks or verdict.reason == "unsettled":
        opening = "Do not merge." if verdict.blocks else "This is no approval: a blocker is unsettled."
        return (
            f"{opening} Check and mend {_named(blockers)}, then {again}. If you hold one to be wrong, "
            f"say why: only the user can dismiss it (allheard dismiss {discussion.id}.{blockers[0].id})."
        )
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
    to_weigh = [each for each in result.findings if is_open(each) and not is_slight(each)]
    if verdict.decision == "rejected" and to_weigh:
        return f"Do not merge. Check and mend {_named(to_weigh)}, then {again}, or show the user both sides."
    if verdict.decision == "rejected":
        return "Do not go ahead as proposed. Meet the objections and ask again, or show the user both sides."
    subject = "the proposal, which may itself advise against" if discussion.lead else "the text as it was"
    left = f"Check and mend {_named(to_weigh)}" if to_weigh else "Meet any conditions in the votes"
    return f"The panel approved {subject}. {left}, and tell the user of any gaps."
