"""What could not be mended. Derived from the state, so a line goes when its cause does."""

from collections.abc import Iterator

from allheard.core.changes.change import IGNORED
from allheard.core.discussion.outcome import PASSING_SCORE, Limitation, Verdict
from allheard.core.discussion.prompting.instructions import CONDENSED
from allheard.core.discussion.replies.claims import UNSUPPORTED_MARK
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import opposing
from allheard.core.recovery.catalog import explain
from allheard.core.text import count, listed, one_line, pages_without_text, some_of


def limitations_of(discussion: Discussion, verdict: Verdict) -> list[Limitation]:
    found = [*discussion.noted, *_of_the_left_out(discussion)]
    found += [*_of_the_vote(discussion, verdict), *_of_the_sources(discussion)]
    for task in discussion.tasks.values():
        found += _of_the_task(discussion, task, verdict)
    return list(dict.fromkeys(found))


def ended_in_conflict(discussion: Discussion, verdict: Verdict) -> bool:
    if discussion.state == "running" or verdict.another_round_due or verdict.vote_passed:
        return False
    if verdict.blocks or verdict.unsettled:  # The findings say who holds what.
        return False
    return bool(verdict.oppose and (verdict.support or discussion.setup.mode == "ask"))


def _of_the_left_out(discussion: Discussion) -> Iterator[Limitation]:
    by_cause: dict[str, list[str]] = {}
    for each in discussion.setup.left_out:
        if not each.code:  # A fault with a code was noted at the start, and so logged.
            by_cause.setdefault(each.why, []).append(each.path)
    for why, paths in by_cause.items():
        yield Limitation(None, f"Left out ({why}): {some_of(paths, 5 if why == IGNORED else len(paths))}.")


def _of_the_vote(discussion: Discussion, verdict: Verdict) -> Iterator[Limitation]:
    round_ = discussion.voted_round
    if not round_ or not ended_in_conflict(discussion, verdict):
        return
    if discussion.setup.mode == "ask" and round_.number >= discussion.rounds_allowed:
        yield Limitation("E303", f"The panel did not agree within {count(round_.number, 'round')}.")
    against = listed([turn.expert for turn in opposing(discussion, round_)])
    yield Limitation("E204", f"The conflict is unresolved: it is still opposed by {against}.")


def _of_the_sources(discussion: Discussion) -> Iterator[Limitation]:
    if discussion.sources_are_weak:
        yield Limitation("E402", "A model graded every source D or E, so the evidence is weak.")
    first_asked = min(
        (turn.opened for round_ in discussion.rounds[:1] for turn in round_.turns), default=None
    )
    for source in discussion.sources.values():
        if source.kind == "url" and (pages := pages_without_text(source.text or "")):
            yield Limitation(None, f"S{source.number} has {pages}.")
        arrived = discussion.tasks[source.task].answered_at if source.task else None
        if arrived and first_asked and arrived > first_asked:
            yield Limitation(
                None, f"S{source.number} arrived late. Whoever was asked before did not read it."
            )
    checks = discussion.setup.rules.checks
    if checks.claims and not any(source.text for source in discussion.sources.values()):
        yield Limitation(None, "There were no sources, so no claim was checked against one.")


def _of_the_task(discussion: Discussion, task: Task, verdict: Verdict) -> Iterator[Limitation]:
    label = task.label
    if task.answer is None:
        failure = task.own_failure
        if task.withdrawn or task.carried or task.kind.answer_is in ("correction", "instruction"):
            return
        if failure and failure.fault and (not task.is_turn or failure.fault.code):
            sentence = explain(failure.fault, failure.model).sentence
            yield Limitation(failure.fault.code, f"{label} is missing. {sentence}")
        if task.skipped:
            reason = f": {task.skip_reason}" if task.skip_reason else "."
            yield Limitation(None, f"{label} was skipped{reason}")
        return
    if _read_condensed(task):
        yield Limitation(
            "E201", f"{label} read a condensed version, since the whole did not fit its context."
        )
    if parts := [each for each in task.children_of("review_part") if each.answer]:
        in_parts = f"{label} reviewed the change in {count(max(each.part for each in parts), 'part')}"
        yield Limitation(None, f"{in_parts}, so it may have missed a fault that spans them.")
    if task.kind.asks == "source" and task.source == "stand_in":
        yield Limitation(task.fault.code if task.fault else None, f"{label} came from {task.model} instead.")
    if bad := task.answer.bad_citations:
        marked = f"{count(len(bad), 'citation')} that the sources do not bear out"
        yield Limitation("E203", f"{label} has {marked}, marked in the text: {one_line(bad[0])}")
    claims = task.answer.text.count(UNSUPPORTED_MARK) if task.is_lead else 0
    if claims and _was_checked(discussion, task):
        marked = f"{count(claims, 'claim')} that, in a model's judgement, no source supports"
        yield Limitation("E401", f"{label} has {marked}, marked in the text.")
    yield from _of_the_judgement(task, verdict)


def _was_checked(discussion: Discussion, lead: Task) -> bool:
    """A lead can write the mark itself, and then no model has judged anything."""
    answers = (task.answer for task in discussion.tasks.values() if task.round == lead.round)
    return lead.marked or any(each and each.judgement and each.judgement.unsupported for each in answers)


def _read_condensed(task: Task) -> bool:
    wrote_it = task.answered_by
    if wrote_it and wrote_it.step.remedy == "position":
        wrote_it = task.unclear_attempt
    if wrote_it and not task.kind.raises_findings:
        return wrote_it.step.remedy == "condensed"
    return wrote_it is not None and CONDENSED in wrote_it.prompt_parts


def _of_the_judgement(task: Task, verdict: Verdict) -> Iterator[Limitation]:
    judgement = task.answer.judgement if task.answer else None
    if judgement is None:
        return
    if judgement.refined_question:
        refined = one_line(judgement.refined_question, 600)
        yield Limitation("E001", f"The question lacked detail, so the lead refined it: {refined}")
    if judgement.scope != "ok":
        yield Limitation(
            "E002", f"In the lead's judgement the scope is too {judgement.scope}. {judgement.note}"
        )
    if task.round == verdict.round and judgement.score is not None and judgement.score < PASSING_SCORE:
        scored = f"A model scored the final proposal {judgement.score:g}, under {PASSING_SCORE:g}."
        yield Limitation("E202", f"{scored} {one_line(judgement.note, 400)}".strip())
