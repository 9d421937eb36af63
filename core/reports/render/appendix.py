"""What `--full` adds: the recovery status, the error log and the transcript."""

from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from allheard.core.discussion.inbox import FailedQuestion, failed_questions
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Attempt, Standing, Task
from allheard.core.discussion.wording import source_note
from allheard.core.recovery.catalog_table import CODES, KINDS
from allheard.core.recovery.faults import Fault
from allheard.core.reports.render import document as d
from allheard.core.reports.render.gaps import heading_of
from allheard.core.reports.render.votes import standing_of
from allheard.core.result.attempts import STAGE_WORDS, following_attempt, how_asked
from allheard.core.result.result import Result
from allheard.core.text import count, one_line

_STANDINGS: dict[Standing, str] = {"open": "Unresolved", "recovered": "Recovered", "skipped": "Skipped"}


def sections(result: Result) -> list[d.Element]:
    discussion = result.discussion
    return [_recovery_status(discussion, result.verdict), _error_log(result), _transcript(discussion)]


def _recovery_status(discussion: Discussion, verdict: Verdict) -> d.Chapter:
    failed = failed_questions(discussion, verdict)
    blocks: list[d.Element] = []
    for standing in get_args(Standing):
        lines = [_recovery_line(discussion.task(each.id), each) for each in failed if each.status == standing]
        blocks += d.bullets(f"{_STANDINGS[standing]} ({len(lines)} of {len(failed)})", lines)
    return d.Chapter("Expert Recovery Status", blocks)


def _recovery_line(task: Task, failed: FailedQuestion) -> str:
    line = f"{heading_of(task)}: {failed.explain().label}, {count(failed.attempts, 'attempt')}."
    return line if failed.status == "open" else f"{line} {_ending(task)}"


def _ending(task: Task) -> str:
    if task.recovered_in:
        how = [STAGE_WORDS[task.recovered_in], source_note(task)]
        return f"Recovered: {', '.join(filter(None, how))}."
    if task.closed:
        return f"{'Skipped' if task.skipped else 'No longer needed'}. {task.skip_reason}".strip()
    return "Waits in the inbox."


def _error_log(result: Result) -> d.Chapter:
    discussion, tasks = result.discussion, result.discussion.tasks.values()
    dated = [
        (failure.ended or failure.started, _log_entry(discussion, task, failure, failure.fault))
        for task in tasks
        for failure in task.failures
        if failure.fault
    ]
    logged = {(task.label, each.fault.code) for task in tasks for each in task.failures if each.fault}
    ended = discussion.verdicts[-1].at if discussion.verdicts else discussion.updated
    for limitation in result.limitations:
        code, message = limitation.code, limitation.message
        if code in CODES and (message.partition(" is missing. ")[0], code) not in logged:
            at = discussion.started if limitation in discussion.noted else ended
            rows = [("Detail", message), ("Resolution", "Noted in limitations.")]
            dated.append((at, d.Facts(rows, _log_title(at, code, CODES[code].title))))
    entries: list[d.Element] = [entry for _, entry in sorted(dated, key=lambda pair: pair[0])]
    return d.Chapter("Error Log", entries)


def _log_title(at: float, name: str, title: str) -> str:
    return f"[{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}] {name}: {title}"


def _log_entry(discussion: Discussion, task: Task, failure: Attempt, fault: Fault) -> d.Facts:
    following, allowed = following_attempt(task, failure), discussion.policy.rule(fault).retries
    if following and following.step.retry:
        outcome = {"answered": "fixed", "running": "running"}.get(following.outcome, "failed")
        retry = f"{following.step.retry}/{allowed} ({outcome})"
    else:
        retry = f"{failure.step.retry}/{max(allowed, failure.step.retry)} (failed)"
    rows: list[tuple[str, d.Phrase]] = [
        ("Agent", f"{task.expert} ({failure.model})"),
        ("Task", d.Code(task.id)),
    ]
    if task.kind.asks == "source":
        rows.insert(0, ("URL" if failure.model.startswith("web/") else "Tool", task.label))
    if detail := one_line(fault.detail, 600):
        rows.append(("Detail", d.Code(detail)))
    goes_on = following and following.outcome != "answered"
    rows += [
        ("Retry", retry),
        ("Resolution", f"Next: {how_asked(following)}." if following and goes_on else _ending(task)),
    ]
    title = CODES.get(fault.code or "", KINDS[fault.kind]).title
    return d.Facts(rows, _log_title(failure.ended or failure.started, fault.code or fault.kind, title))


def _transcript(discussion: Discussion) -> d.Chapter:
    rounds: dict[int, list[d.Element]] = {}
    for number, note in discussion.notes:
        rounds.setdefault(number, []).append(
            d.Chapter("Note from the user", [d.Quote(note.text)], minor=True)
        )
    for task in discussion.tasks.values():
        # Sources and the notes on them are evidence, and a correction stands where the flawed text stood.
        if task.kind.answer_is not in ("evidence", "correction") and not task.withdrawn:
            name = task.expert if task.is_turn else task.label
            title = f"{name} ({task.model})" if task.model else name
            rounds.setdefault(task.round, []).append(d.Chapter(title, [*_said(discussion, task)], minor=True))
    blocks = [d.Chapter(f"Round {n}" if n else "Before the first round", rounds[n]) for n in sorted(rounds)]
    return d.Chapter("Transcript", blocks)


def _said(discussion: Discussion, task: Task) -> Iterator[d.Element]:
    if task.kind.shows_question and task.question:
        yield d.Paragraph((f"Asked by {task.asked_by}: ", d.Prose(task.question)))
    if task.is_turn or task.answer is None:
        yield d.Paragraph(standing_of(discussion, task))
    elif note := source_note(task):
        yield d.Paragraph(f"({note})")
    if task.answer and task.answer.text:
        yield d.Quote(task.answer.text)
    elif not task.answer and task.partial:
        yield d.Paragraph("This text arrived, and does not count:")
        yield d.Quote(task.partial)
