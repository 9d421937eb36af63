"""From a command to the events that it means, or to the reason why it cannot act."""

from collections.abc import Callable
from typing import NamedTuple, assert_never

from allheard.core.discussion import commands as c
from allheard.core.discussion import events as e
from allheard.core.discussion.filing import filed
from allheard.core.discussion.kinds import side
from allheard.core.discussion.replies.answers import read_answer
from allheard.core.discussion.replies.positions import read_position, vote_named
from allheard.core.discussion.setup import HUMAN, Expert, Text
from allheard.core.discussion.standings import finding_named
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Reply
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import may_continue, skips_to_continue, verdict_of
from allheard.core.discussion.wording import verdict_line
from allheard.core.errors import InputError, Refused, unknown
from allheard.core.findings.finding import UserRuling
from allheard.core.limits import ROUNDS
from allheard.core.planning.plan import next_attempts
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import listed, one_line

StandIns = Callable[[Task, str], Expert | None]


class Effect(NamedTuple):
    events: list[e.Event]
    goes_on: bool = True
    """The discussion runs again, if it had stopped."""


def effect_of(discussion: Discussion, command: c.Command, now: float, stand_in: StandIns) -> Effect:
    """It raises `InputError`, with nothing changed, where the command cannot act."""
    match command:
        case c.Resume():
            return Effect(_resume(discussion, now))
        case c.WakeAtReset():
            return Effect([], goes_on=discussion.state == "finished")
        case c.Retry():
            return Effect(_retry(discussion, command, now, stand_in))
        case c.Continue():
            return Effect(_continue(discussion, now))
        case c.AnswerByHand():
            return Effect(_answer(discussion, command, now))
        case c.Skip() | c.Unskip():
            # Neither starts the calls of an interrupted discussion again.
            return Effect(_skip(discussion, command, now), goes_on=discussion.state == "finished")
        case c.AddNote():
            return Effect([e.NoteAdded(now, _some_text(command.text, "note"))], goes_on=False)
        case c.AskSide():
            return Effect([_side_question(discussion, command, now)])
        case c.AddRound():
            return Effect(_add_round(discussion, now))
        case c.Stop():
            return Effect(_stop(discussion, now))
        case c.Dismiss() | c.Confirm() | c.Unsettle():
            return Effect([_rule(discussion, command, now)], goes_on=discussion.state == "finished")
        case c.Decide():
            return Effect([e.Decided(now, command.choice, one_line(command.reason, 4000))], goes_on=False)
    assert_never(command)


def _some_text(text: str, what: str) -> Text:
    if not text.strip():
        raise InputError(f"The {what} is empty. Write some text.")
    return Text(text.strip())


def _unanswered(discussion: Discussion, name: str) -> Task:
    task = discussion.task(name)
    if task.answer is not None:
        raise Refused(f"{task.id} is already answered, and an answer is never replaced.")
    if task.withdrawn:
        raise Refused(f"{task.id} is no longer needed. {task.skip_reason}")
    return task


def _worth_asking_again(discussion: Discussion) -> list[Task]:
    return [
        task for task in discussion.tasks.values() if task.standing == "open" and discussion.is_current(task)
    ]


def _resume(discussion: Discussion, now: float) -> list[e.Event]:
    if discussion.state == "running":
        return []
    # One that was cut off in the middle of its recovery picks that up where it was.
    failed = [task for task in _worth_asking_again(discussion) if not task.request]
    over = [task for task in failed if task.escalated or task.attempts[-1].outcome == "held"]
    return [event for task in over for event in _request(discussion, task, None, now)]


def _retry(discussion: Discussion, command: c.Retry, now: float, stand_in: StandIns) -> list[e.Event]:
    if command.task is not None:
        task = _unanswered(discussion, command.task)
        if not command.using and task.running:
            raise Refused(f"{task.label} is being asked right now. Wait, or ask someone else.")
        if task.kind.asks == "user" or (not command.using and task.seat.expert.model == HUMAN):
            raise Refused(f"{task.label} waits for a person. Answer it by hand, or skip it.")
        tasks = [task, *_read_with(discussion, task)] if not command.using else [task]
    else:
        tasks = [task for task in _worth_asking_again(discussion) if not task.running]
        if command.using:
            tasks = [task for task in tasks if task.kind.answer_is != "evidence"]
        if not tasks and discussion.state != "interrupted":
            raise Refused("Nothing is waiting for a retry here.")
    events: list[e.Event] = []
    for task in tasks:
        events += _request(discussion, task, stand_in(task, command.using) if command.using else None, now)
    return events


def _read_with(discussion: Discussion, task: Task) -> list[Task]:
    """A question and the parts that it is read in are retried together."""
    others = [
        each for each in _worth_asking_again(discussion) if each.expert == task.expert and each is not task
    ]
    return [each for each in others if not each.running and (each.part or task.part)]


def _request(discussion: Discussion, task: Task, stand_in: Expert | None, now: float) -> list[e.Event]:
    return [*_reopening(discussion, task, now), e.RetryRequested(now, task.key, stand_in)]


def _reopening(discussion: Discussion, task: Task, now: float) -> list[e.Event]:
    """A new proposal in a discussion that was ended needs its vote."""
    voted = discussion.voted_round
    if discussion.ended and task.is_lead and task.round > (voted.number if voted else 0):
        return [e.RoundAdded(now, task.round)]
    return []


def _continue(discussion: Discussion, now: float) -> list[e.Event]:
    if asked := [task for task in discussion.tasks.values() if task.kind.asks == "user" and not task.closed]:
        return [e.Skipped(now, task.key, "The user went on as it was.") for task in asked]
    verdict, round_ = verdict_of(discussion), discussion.voted_round
    if round_ is None:
        raise Refused("There is no proposal to vote on. Retry the lead, ask another, or write it by hand.")
    if verdict.decision != "incomplete" and not verdict.another_round_due:
        if discussion.state == "finished":
            raise Refused(f"There is nothing to continue. {verdict_line(verdict)}")
    elif not may_continue(discussion) and verdict_of(discussion, if_continued=True).decision != "approved":
        if verdict.unsettled and (verdict.reason == "unsettled" or not verdict.missing):
            first = f"{discussion.id}.{verdict.unsettled[0]}"
            raise Refused(
                f"Nothing goes on past an unsettled blocker. {verdict_line(verdict)} Read it, and then run "
                f"`allheard dismiss {first} --reason TEXT` or `allheard confirm {first}`."
            )
        if not verdict.missing and not verdict.another_round_due:
            raise Refused(
                f"A check or a second vote has yet to be asked. {verdict_line(verdict)} Wait, or resume."
            )
        if not verdict.another_round_due:
            critical = skips_to_continue(discussion)
            raise Refused(
                f"Too few votes to go on without {listed(verdict.missing)}. {verdict_line(verdict)} "
                "Wait, retry, ask another expert, or answer by hand."
                + (f" Or skip {listed(critical)}, and then continue." if critical else "")
            )
        if round_ is not discussion.rounds[-1] and discussion.state != "interrupted":
            raise Refused(
                "The next round waits for the lead. Wait, retry it, ask another, write the proposal by hand, "
                f"or skip it to let round {round_.number} decide."
            )
    return [e.Continued(now, round_.number)]


def _answer(discussion: Discussion, command: c.AnswerByHand, now: float) -> list[e.Event]:
    task = _unanswered(discussion, command.task)
    if task.kind.takes_position:
        marker = read_position(command.text, last_word=True)
        position = command.position or (marker and marker.position)
        if not position:
            raise InputError(
                "A vote needs a position: SUPPORT, SUPPORT_WITH_CONDITIONS, CONCERN or OBJECTION."
            )
        vote = vote_named(position)
        if marker and marker.position != vote:
            raise InputError(
                f"The text says {marker.position}, but the position is {vote}. Change one of them."
            )
        reason = marker.reason if marker else one_line(command.text, 2000)
        answer = task.kind.read(discussion, task, Reply(command.text.strip(), vote=(vote, reason)))
        return [e.Answered(now, task.key, filed(discussion, task, answer))]
    try:
        answer = read_answer(discussion, task, Reply(_some_text(command.text, "answer")))
    except FaultError as error:
        raise InputError(f"That does not settle {task.id}. {error.fault.detail}") from None
    return [*_reopening(discussion, task, now), e.Answered(now, task.key, filed(discussion, task, answer))]


def _skip(discussion: Discussion, command: c.Skip | c.Unskip, now: float) -> list[e.Event]:
    task = _unanswered(discussion, command.task)
    if isinstance(command, c.Skip):
        return [e.Skipped(now, task.key, one_line(command.reason, 2000))]
    if not task.skipped:
        raise Refused(f"{task.label} is not skipped.")
    return [e.Reopened(now, task.key)]


def _side_question(discussion: Discussion, command: c.AskSide, now: float) -> e.Event:
    if command.expert not in discussion.seats:
        raise unknown("expert", command.expert, discussion.seats)
    question, asked_by = _some_text(command.text, "question"), one_line(command.asked_by, 60)
    about = (finding_named(discussion, command.finding).number,) if command.finding else ()
    return side.opened(discussion, command.expert, question, asked_by, about, now)


def _rule(discussion: Discussion, command: c.Dismiss | c.Confirm | c.Unsettle, now: float) -> e.Event:
    finding = finding_named(discussion, command.finding)
    if not isinstance(command, c.Unsettle):
        ruling: UserRuling = "dismissed" if isinstance(command, c.Dismiss) else "confirmed"
        return e.FindingRuled(now, finding.number, ruling, one_line(command.reason, 2000))
    if finding.ruling is None:
        raise Refused(f"{finding.id} is neither dismissed nor confirmed, so there is nothing to take back.")
    return e.FindingRuled(now, finding.number, None)


def _add_round(discussion: Discussion, now: float) -> list[e.Event]:
    round_ = discussion.voted_round
    if discussion.setup.mode == "review":
        raise Refused("A review has one round. Start a new one with the changed text.")
    if round_ is None:
        raise Refused("The first round has no proposal yet. Retry the lead, or write it by hand.")
    revision = discussion.revision_of(round_)
    underway = revision is not None and not revision.closed and not discussion.ended
    number = round_.number + 1 + underway
    if number > ROUNDS:
        raise Refused(f"A discussion has at most {ROUNDS} rounds. Start a follow-up instead.")
    reopened = [e.Reopened(now, revision.key)] if revision and revision.skipped else []
    return [e.RoundAdded(now, number), *reopened]


def _stop(discussion: Discussion, now: float) -> list[e.Event]:
    if discussion.state == "finished" and not verdict_of(discussion).another_round_due:
        raise Refused("The discussion is already over.")
    events: list[e.Event] = [e.Ended(now)]
    waiting = next_attempts(discussion, now)
    for task in discussion.tasks.values():
        if task.closed or not (task.running or task.request or task.key in waiting or not task.failures):
            continue
        if not task.failures and (task.part or (task.is_lead and task.round > 1)):
            events.append(e.Withdrawn(now, task.key, "The user ended the discussion."))
        else:
            events.append(e.TaskHeld(now, task.key, e.Step("user"), task.seat.expert.model, Fault("stopped")))
    return events
