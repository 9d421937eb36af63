"""What must hold after any run. Checked from the stored events and the models' side, by tables of its own."""

import re
from collections import Counter, defaultdict

from allheard.core.discussion import events as e
from allheard.core.discussion import inbox
from allheard.core.discussion.fold import fold
from allheard.core.discussion.verdict import verdict_of

RETRIES = {
    **dict.fromkeys(["timeout", "network", "server_error", "overloaded", "E203", "E401"], 3),
    **dict.fromkeys(["quota", "auth", "config", "not_installed", "refused", "E302"], 0),
    **dict.fromkeys(["context_overflow", "unclear", "spawn_failed", "unknown"], 1),
    **dict.fromkeys(["bad_output", "resource_exhausted"], 2),
    "rate_limit": 5,
}
WAITS = {
    **dict.fromkeys(["network", "server_error", "overloaded"], (1, 2, 4)),
    **dict.fromkeys(["E203", "E401"], (0, 10, 30)),
    "rate_limit": (1, 2, 4, 8, 16),
    "unknown": (2,),
}


class BreakerWatch:
    """A call begins only while its breakers are closed, or as the one probe that was earned."""

    def __init__(self):
        self._views, self._probed, self._earned, self._fault = {}, set(), set(), {}

    def person_acted(self):
        self._earned |= set(self._views)

    def changed(self, view, now):
        before, self._views[view.scope] = self._views.get(view.scope), view
        if view.state == "half_open":
            self._probed.discard(view.scope)
            waited = before.until is not None and now >= before.until
            if not waited and view.scope not in self._earned:
                return [f"breaker: {view.scope} was probed before its time"]
            self._earned.discard(view.scope)
        elif before and before.state == "half_open" and view.fault is before.fault and view.state != "closed":
            self._earned.add(view.scope)  # The probe told nothing, so another may go.
        return []

    def called(self, model):
        broken = []
        for scope in (model.split("/")[0], model):
            state = self._views[scope].state if scope in self._views else "closed"
            if state in ("open", "throttled") or (state == "half_open" and scope in self._probed):
                broken.append(f"breaker: a call went through {scope} while it was {state}")
            self._probed.add(scope)
        return broken


def broken(world):
    events = world.disk.read()[1]
    discussion = fold(events)
    if discussion != world.discussion:
        yield "replay: the journal gives another state than the live one"
    if discussion.stopped_by in (None, "error"):
        yield f"ends: it stopped by {discussion.stopped_by} {discussion.stop_detail}"
    yield from _one_answer(events)
    yield from _nothing_lost(discussion)
    yield from _failures_are_no_votes(discussion, world.whole_answers)
    yield from _blockers_are_answered(discussion, events, world.whole_answers)
    for task in discussion.tasks.values():
        yield from _within_the_table(task)


def _one_answer(events):
    answered = set()
    for event in events:
        if isinstance(event, e.Answered | e.AttemptStarted) and event.task in answered:
            yield f"one answer: {event.task} was asked or answered again"
        if isinstance(event, e.Answered):
            answered.add(event.task)


def _nothing_lost(discussion):
    verdict = verdict_of(discussion)
    waiting = {failed.id for failed in inbox.inbox_of(discussion, verdict)}
    for task in discussion.tasks.values():
        settled = task.answer or task.carried or task.skipped or task.withdrawn
        had_a_fault = any(attempt.fault for attempt in task.attempts)
        if not settled and task.id not in waiting and (had_a_fault or discussion.state == "finished"):
            yield f"nothing lost: {task.id} is neither recovered, skipped nor in the inbox"
        if task.running or (task.request and discussion.state == "finished"):
            yield f"nothing lost: {task.id} still waits for an attempt"
    if discussion.state == "finished" and discussion.verdicts[-1].verdict != verdict:
        yield "nothing lost: the verdict is not on record"


def _failures_are_no_votes(discussion, whole_answers):
    for round_ in discussion.rounds:
        by_itself = [
            turn for turn in round_.turns if turn.answered_by and turn.answered_by.step.stage != "user"
        ]
        if twice := [
            name for name, votes in Counter(turn.author.name for turn in by_itself).items() if votes > 1
        ]:
            yield f"one answer: {twice} voted twice in round {round_.number}"
        for turn in round_.votes.values():
            tag = turn.answered_by and re.search(r"reply-\d+-end", turn.answer.reason)
            by_hand = (
                turn.answer and turn.answer.reason.startswith("By hand") and turn.children_of("review_part")
            )
            if turn.answered_by and not by_hand and not (tag and tag[0] in whole_answers):
                yield f"no vote: a failure was counted for {turn.id}"


def _what_was_said(discussion, events):
    calls, against, dismissed, opposed = defaultdict(set), defaultdict(dict), set(), {}
    for event in events:
        if isinstance(event, e.FindingRuled):
            (dismissed.add if event.ruling == "dismissed" else dismissed.discard)(event.finding)
        elif isinstance(event, e.BlockersFiled):
            for number in event.filed:
                calls[number].add(discussion.tasks[event.task].expert)
        elif isinstance(event, e.Answered) and discussion.setup.mode == "review":
            task, answer = discussion.tasks[event.task], event.answer
            for number, opinion in answer.opinions.items():
                (calls[number].add if opinion.word == "blocker" else calls[number].discard)(task.expert)
                against[number].pop(task.expert, None)
                if opinion.word in ("major", "minor", "wrong") and number in task.blockers:
                    against[number][task.expert] = opinion.reason
            for number, report in zip(answer.filed, answer.reports, strict=True):
                calls[number] |= {task.expert} if report.severity == "blocker" else set()
            if answer.position and not task.part:
                opposed[task.expert] = answer.position in ("CONCERN", "OBJECTION")
    return calls, against, dismissed, opposed


def _blockers_are_answered(discussion, events, whole_answers):
    """An approval leaves no blocker but those that the user dismissed or that real checks overruled."""
    if verdict_of(discussion).decision != "approved":
        return
    calls, against, dismissed, opposed = _what_was_said(discussion, events)
    for voter in (voter for voter, opposes in opposed.items() if opposes):
        if not any(voter in callers for callers in calls.values()):
            yield f"unanswered: {voter} opposes, and nothing of it was checked"
    for number, callers in calls.items():
        if not callers or number in dismissed:
            continue
        others = [name for name, seat in discussion.seats.items() if seat.expert.model != "human"]
        needed = max(1, min(2, len(set(others) - callers)))
        whole = [why for why in against[number].values() if why == "by hand" or why in whole_answers]
        if len(callers) > 1 or not against[number]:
            yield f"unanswered: approved over F{number}"
        elif len(whole) < needed:
            yield f"no overruling: a failure helped to overrule F{number}"


def _within_the_table(task):
    made = [
        each for each in task.attempts if each.outcome not in ("dropped", "flawed") and not each.joins_parts
    ]
    openers = Counter(
        (attempt.step.stage, attempt.step.after_reset, attempt.step.stand_in)
        for attempt in made
        if attempt.step.retry == 0 and attempt.step.stage != "user"
    )
    if any(times > 1 for times in openers.values()):
        yield f"limits: {task.id} had a stage twice"
    immediate = [attempt.step.retry for attempt in made if attempt.step.stage == "immediate"]
    if immediate != list(range(1, len(immediate) + 1)):
        yield f"limits: the retries of {task.id} were counted as {immediate}"
    for attempt in made:
        if attempt.step.retry and attempt.was_call:
            earlier = [
                each
                for each in task.failures
                if each.number < attempt.number and each.ended <= attempt.started
            ]
            yield from _a_fair_retry(task, attempt, earlier[-1])


def _a_fair_retry(task, attempt, cause):
    row = cause.fault.code if cause.fault.code in RETRIES else cause.fault.kind
    extra = row == "unclear" and cause.step.remedy == "condensed"
    if (attempt.step.retry > RETRIES[row] and not extra) or attempt.step.retry != cause.step.retry + 1:
        yield f"limits: {task.id} had retry {attempt.step.retry} after {row}"
    elif row in WAITS:
        wait = WAITS[row][attempt.step.retry - 1] if cause.fault.wait is None else cause.fault.wait
        if attempt.started < cause.ended + wait:
            yield f"limits: {task.id} was retried early after {row}"
