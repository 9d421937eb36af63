"""allheard's own JSON. A file may have been edited, so it is validated, and its verdict is only a claim."""

from collections import Counter
from typing import Annotated, Literal, cast

import msgspec
from msgspec import Meta, Struct

from allheard.core.changes.change import LeftOut
from allheard.core.discussion.cost import Cost
from allheard.core.discussion.events import Decided
from allheard.core.discussion.outcome import Decision, Limitation
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Mode, Rules
from allheard.core.discussion.tasks import AnswerSource, Status
from allheard.core.findings.finding import Carried, UserRuling
from allheard.core.limits import MOST_OPTIONS, PANEL_SEATS
from allheard.core.recovery.faults import Fault, Kind
from allheard.core.recovery.policy import Stage
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.reports.transcripts.filing import Filing, RuledFinding
from allheard.core.reports.transcripts.record import (
    MOST_ROUNDS,
    OF_A_VOTE,
    BadTranscript,
    Member,
    NamedSource,
    Transcript,
    Turn,
    TurnPurpose,
    UserNote,
)
from allheard.core.text import one_line

CLAIMS: dict[Decision, str] = {"approved": "approved", "rejected": "no consensus", "incomplete": "incomplete"}

_Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,200}\Z")]
_Code = Annotated[str, Meta(pattern=r"^E\d{3}\Z")]
_Share = Annotated[float, Meta(gt=0, le=1)]
_Time = Annotated[float, Meta(ge=0, le=1e10)]
_Seats = Annotated[int, Meta(ge=0, le=PANEL_SEATS)]
# The new store derives these from the state, and drops them when their cause goes.
_DERIVED_CODES = ("E204", "E303")
_DERIVED_WORDS = (" was skipped", " is missing. ", "Left out (")


class _Task(Struct):
    expert: _Name
    status: Status
    id: str = ""
    position: Position | None = None
    text: str | None = None
    source: AnswerSource = "expert"
    model: _Name | None = None
    reason: str = ""
    question: str | None = None
    partial: str | None = None
    cost: Cost | None = None
    purpose: str = "turn"
    filing: Filing | None = None
    round: Annotated[int, Meta(ge=0, le=MOST_ROUNDS)] = 0


class _Round(Struct):
    number: Annotated[int, Meta(ge=1, le=MOST_ROUNDS)]
    turns: Annotated[list[_Task], Meta(max_length=PANEL_SEATS)]
    continued: bool = False


class _Failed(Struct):
    id: str
    kind: Kind
    code: _Code | None = None
    detail: str = ""
    stage: Stage | None = None


class _Expert(Struct):
    name: _Name
    role: _Name
    model: _Name
    prompt: str = ""


class _ExportedRules(Struct):
    name: _Name
    threshold: _Share
    partial_threshold: _Share
    critical_roles: tuple[_Name, ...]
    max_missing_critical: _Seats
    min_votes: _Seats
    rounds: Annotated[int, Meta(ge=1, le=MOST_ROUNDS)]


class _Limitation(Struct):
    code: _Code | None
    message: str


class _Verdict(Struct):
    decision: Decision


class _UserDecision(Struct):
    choice: Literal["accept", "reject"]
    reason: str = ""


class _FindingRuling(Struct):
    choice: UserRuling
    reason: str = ""


class _ExportedFinding(Struct):
    id: Annotated[str, Meta(pattern=r"^F[0-9]{1,6}\Z")]
    user_ruling: _FindingRuling | None = None


class _Export(Struct):
    question: str
    id: _Name | None = None
    rounds: Annotated[list[_Round], Meta(max_length=MOST_ROUNDS)] | None = None
    verdict: _Verdict | None = None
    mode: Mode = "ask"
    started: _Time | None = None
    duration: _Time = 0
    strict: bool = False
    ended: bool = False
    rules: _ExportedRules | None = None
    experts: list[_Expert] = []
    other_tasks: Annotated[list[_Task], Meta(max_length=1000)] = []
    failed_questions: list[_Failed] = []
    sources: Annotated[list[NamedSource], Meta(max_length=100_000)] = []
    limitations: Annotated[list[_Limitation], Meta(max_length=10_000)] = []
    user_decision: _UserDecision | None = None
    left_out: Annotated[list[LeftOut], Meta(max_length=100_000)] = []
    unread_accepted: bool = False
    title: str = ""
    about: str | None = None
    unseen: Annotated[int, Meta(ge=0, le=10**9)] = 0
    options: Annotated[list[_Name], Meta(max_length=MOST_OPTIONS)] = []
    answers_objections: bool = False
    carried: list[Carried] = []
    findings: list[_ExportedFinding] = []
    background: str | None = None
    notes: Annotated[list[UserNote], Meta(max_length=10_000)] = []


def split_json(text: str) -> list[msgspec.Raw]:
    """The one object, or each of an array, still undecoded: one bad entry must not spoil the others."""
    try:
        if text.lstrip().startswith("["):
            return msgspec.json.decode(text, type=list[msgspec.Raw])
        return [msgspec.json.decode(text, type=msgspec.Raw)]
    except (msgspec.DecodeError, RecursionError) as error:
        if "truncated" in str(error):
            raise BadTranscript("is cut short: its JSON ends in the middle. Export it again.") from None
        raise BadTranscript(f"is no transcript: it is not valid JSON ({error}).") from None


def read_json(raw: msgspec.Raw) -> Transcript:
    try:
        export = msgspec.json.decode(raw, type=_Export)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = one_line(str(error))
        raise BadTranscript(f"is no transcript: its JSON is not that of a discussion ({problem}).") from None
    if export.rounds is None:
        raise BadTranscript(
            "has no rounds, like the output of `allheard list`. Export it with `allheard show ID --json`."
        )
    failed = {each.id: each for each in export.failed_questions}
    turns = [_turn(task, each.number, failed, "turn") for each in export.rounds for task in each.turns]
    if not turns:
        raise BadTranscript("holds no turns: its discussion had not begun.")
    if twice := [key for key, times in Counter((t.round, t.expert) for t in turns).items() if times > 1]:
        raise BadTranscript(f"gives {twice[0][1]!r} two turns in round {twice[0][0]}. Each expert has one.")
    last = max(turn.round for turn in turns)
    if export.mode == "review" and last > 1:
        raise BadTranscript("is a review with more than one round. A review has one.")
    turns += [
        _turn(task, min(task.round, last), failed, cast(TurnPurpose, task.purpose))
        for task in export.other_tasks
        if task.purpose in ("side", "opening", "choice")
        or (
            export.mode == "review"
            and task.purpose in OF_A_VOTE
            and task.filing
            and not task.filing.withdrawn
        )
    ]
    members = [Member(each.name, each.role, each.model, each.prompt) for each in export.experts] or list(
        {turn.expert: Member(turn.expert, turn.expert, turn.model) for turn in turns}.values()
    )
    rules = Rules(**msgspec.structs.asdict(export.rules)) if export.rules else Rules(rounds=last)
    chosen = export.user_decision
    return Transcript(
        export.question,
        members,
        sorted(turns, key=lambda turn: turn.round),
        rules,
        CLAIMS[export.verdict.decision] if export.verdict else None,
        started=export.started,
        seconds=export.duration,
        id=export.id,
        mode=export.mode,
        strict=export.strict,
        ended=export.ended,
        continued=tuple(each.number for each in export.rounds if each.continued and each.turns),
        sources=tuple(export.sources),
        limitations=tuple(Limitation(e.code, e.message) for e in export.limitations if not _is_derived(e)),
        decision=Decided(0, chosen.choice, chosen.reason) if chosen else None,
        left_out=tuple(export.left_out),
        title=export.title,
        about=export.about or "",
        unread_accepted=export.unread_accepted,
        unseen=export.unseen,
        options=tuple(export.options),
        answers_objections=export.answers_objections,
        carried=tuple(export.carried),
        rulings=tuple(
            RuledFinding(int(each.id[1:]), ruling.choice, ruling.reason)
            if (ruling := each.user_ruling)
            else RuledFinding(int(each.id[1:]), None, "")  # The user may have taken a carried dismissal back.
            for each in export.findings
            if each.user_ruling or int(each.id[1:]) in {old.number for old in export.carried}
        ),
        background=export.background,
        notes=tuple(export.notes),
    )


def _turn(task: _Task, number: int, failed: dict[str, _Failed], purpose: TurnPurpose) -> Turn:
    failure, answered = failed.get(task.id), task.status == "answered"
    return Turn(
        number,
        task.expert,
        task.model or "unknown",
        (task.text or "") if answered else None,
        purpose=purpose,
        question=task.question,
        by_hand=answered and task.source == "manual",
        position=task.position,
        by_stand_in=task.source == "stand_in",
        fault=Fault(failure.kind, failure.detail, failure.code) if failure else None,
        partial=task.partial,
        recovered_in=failure.stage if failure else None,
        skip_reason=task.reason if task.status == "skipped" else None,
        usage=_usage(task.cost),
        filing=task.filing or Filing(),
    )


def _usage(cost: Cost | None) -> Usage:
    if cost is None or not all(0 <= n < 1e12 for n in (cost.dollars, cost.input_tokens, cost.output_tokens)):
        return Usage()
    billing: Billing = (
        "metered" if cost.metered_calls else "subscription" if cost.subscription_calls else "free"
    )
    return Usage(
        cost.input_tokens,
        cost.output_tokens,
        min(max(0, cost.cached_tokens), cost.input_tokens),
        saved=cost.saved if abs(cost.saved) < 1e12 else 0,
        cost=cost.dollars if cost.metered_calls and not cost.unknown_calls else None,
        billing="unknown" if cost.unknown_calls else billing,
        estimated=cost.estimated,
    )


def _is_derived(limitation: _Limitation) -> bool:
    return limitation.code in _DERIVED_CODES or any(words in limitation.message for words in _DERIVED_WORDS)
