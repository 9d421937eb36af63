"""Random runs of the real engine keep every promise, and the checks catch a bug planted against each."""

import pytest
from msgspec.structs import replace

from allheard.core import FaultError
from allheard.core.discussion import events, filing, inbox, standings, verdict
from allheard.core.discussion.kinds import check
from allheard.core.engine.run import attempt, calls, gate
from allheard.core.findings.finding import Finding
from allheard.core.planning import plan
from allheard.core.recovery import policy
from allheard.core.store.codec import Codec
from tests.simulation.chaos import broken_promises

RUNS = 1200


@pytest.mark.parametrize("first", range(0, RUNS, 300))
def test_random_runs_keep_every_promise(first):
    assert {seed: broken for seed in range(first, first + 300) if (broken := broken_promises(seed))} == {}


def never_finish(patch):
    patch.setattr(plan, "_ending", lambda *_: [])


def answer_twice(patch):
    def still_in_the_race(self, attempt, outcome, now):
        if isinstance(outcome, calls.Answer) and attempt.call.task.answer:
            self._record(events.Answered(now, attempt.call.task.key, outcome, attempt.number))
        ended(self, attempt, outcome, now)

    ended = calls.Calls._ended
    patch.setattr(plan, "_unwanted_attempts", lambda _: [])
    patch.setattr(calls.Calls, "_ended", still_in_the_race)


def forget_earlier_rounds(patch):
    whole = inbox.inbox_of
    patch.setattr(
        inbox, "inbox_of", lambda *args: [each for each in whole(*args) if each.severity != "superseded"]
    )


def retry_too_often(patch):
    patch.setitem(policy.RULES, "bad_output", replace(policy.RULES["bad_output"], retries=3))


def retry_too_soon(patch):
    patch.setitem(policy.RULES, "network", replace(policy.RULES["network"], waits=(1, 1, 1)))


def leave_the_queue_unchecked(patch):
    patch.setattr(gate.Gate, "still_holds", lambda *_: True)


def store_less_than_was_folded(patch):
    encode = Codec.encode

    def without_jitter(codec, event):
        return encode(codec, replace(event, jitter=0) if isinstance(event, events.AttemptFailed) else event)

    patch.setattr(Codec, "encode", without_jitter)


def count_text_before_a_fault(patch):
    ask = attempt.RunningAttempt.ask

    async def forgiving(self):
        try:
            return await ask(self)
        except FaultError:
            if not self.text():
                raise
            return attempt.read_answer(
                self._discussion, self.call.task, attempt.Reply(self.text(), self.call.step)
            )

    patch.setattr(attempt.RunningAttempt, "ask", forgiving)


def outvote_a_blocker(patch):
    ids_of = verdict.ids_of
    patch.setattr(verdict, "ids_of", lambda *args: () if args[1] == "unsettled" else ids_of(*args))
    patch.setattr(verdict, "open_checks", lambda *_: ((), ()))


def let_opposition_pass_without_a_blocker(patch):
    patch.setattr(filing, "_calls_a_blocker", lambda *_: True)


def count_only_the_checkers_who_answered(patch):
    weigh = Finding.weigh

    def leniently(finding, checkers):
        weigh(finding, {voter: model for voter, model in checkers.items() if voter in finding.opinions})

    patch.setattr(Finding, "weigh", leniently)


def keep_checking_what_was_dismissed(patch):
    for module in (standings, check):
        patch.setattr(module, "still_matters", lambda *_: True)


@pytest.mark.parametrize(
    ("plant", "promise"),
    [
        (never_finish, "ends"),
        (answer_twice, "one answer"),
        (forget_earlier_rounds, "nothing lost"),
        (retry_too_often, "limits"),
        (retry_too_soon, "limits"),
        (leave_the_queue_unchecked, "breaker"),
        (store_less_than_was_folded, "replay"),
        (count_text_before_a_fault, "no vote"),
        (outvote_a_blocker, "unanswered"),
        (let_opposition_pass_without_a_blocker, "unanswered"),
        (count_only_the_checkers_who_answered, "no overruling"),
        (keep_checking_what_was_dismissed, "a way out"),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, plant, promise):
    plant(monkeypatch)
    only_reviews = promise in ("unanswered", "no overruling", "a way out")
    found = (broken for seed in range(RUNS) for broken in broken_promises(seed, only_reviews))
    assert any(broken.startswith(promise) for broken in found)
