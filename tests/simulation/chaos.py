"""One seeded run: a random panel, random faults and delays, random key presses, restarts and sleeps."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from random import Random

from allheard.core import Refused, commands, verdict_of
from allheard.core.discussion.events import SourceAdded
from allheard.core.discussion.replies.positions import VOTES
from allheard.core.discussion.setup import TYPES, Text
from allheard.core.settings.schema import Price
from tests.simulation import promises
from tests.support.model_server import vote
from tests.support.virtual import Reply, World, fail, run_virtually, settings_for

ROLES = ("architect", "coder", "reviewer", "security", "tester", "product")
KINDS = (
    *("network", "server_error", "overloaded", "rate_limit") * 2,
    *("quota", "auth", "config", "not_installed", "context_overflow", "bad_output", "refused"),
    *("spawn_failed", "resource_exhausted", "unknown"),
)
FAULTS = (
    "pay.py:2 - The retry charges twice.",
    "pay.py:90 - Card numbers reach the log.",
    "pay.py:200 - Nothing closes the socket.",
)
CHANGE = (
    "diff --git a/pay.py b/pay.py\n--- /dev/null\n+++ b/pay.py\n@@ -0,0 +1,200 @@\n" + "+pay(order)\n" * 200
)
LONGEST_RUN = 20_000
"""Virtual seconds. The deadline stops a run well before that."""


def random_settings(random):
    seats = ROLES[: random.randint(2, len(ROLES))]
    models = [f"{provider}/{model}" for provider in "pqr"[: random.randint(1, 3)] for model in "xyz"]
    experts = {"bench": {"role": "coder", "model": random.choice(models)}}
    for name in seats:
        fallback = random.sample([*models, "bench", *seats], random.choice([0, 0, 1, 3]))
        model = "human" if random.random() < 0.03 else random.choice(models)
        experts[name] = {"model": model, "fallback": tuple(fallback)}
    price = Price(1, 10) if random.random() < 0.2 else None
    return settings_for(
        seats,
        experts,
        {name: {"max_parallel": random.choice([1, 2, 8]), "price": price} for name in "pqr"},
        {"response": 20, "silence": 10, "turn": 70, "deadline": random.choice([60, 3600, 3600])}
        | {"budget": random.choice([0.2, 5, 5])},
        {"round_end": random.random() < 0.9, "final": random.random() < 0.9},
    )


class Chaos(World):
    def __init__(self, seed):
        self.dice = dice = Random(seed)
        self.breakers, self.in_flight = promises.BreakerWatch(), Counter()
        self.whole_answers, self.broken = set(), []
        self._failure_rate = dice.choice([0.05, 0.3, 0.3, 0.6, 1])
        self._opposition = dice.choice([0, 0.2, 0.3, 0.6])
        self._kinds = dice.choice([KINDS, KINDS[:4]])
        self._opinions = dice.choice([["wrong"], ["wrong"] * 4 + ["minor", "major", "unsure", "blocker"]])
        self._severities = dice.choice([["minor", "major"], ["minor", "major", "blocker"]])
        self._refused_checks = dice.choice([0, 0.6])
        self._sturdy_lead = dice.random() < 0.6
        self._down = {f"{dice.choice('pqr')}/{dice.choice('xyz')}": dice.choice(self._kinds)}
        super().__init__(random_settings(dice), seed=seed, attended=dice.random() < 0.3)

    def breaker_changed(self, view):
        self.broken += self.breakers.changed(view, self.now())

    def recorded(self, discussion, event, stack=""):
        assert discussion.seq < 20_000, "ends: events without end"

    async def respond(self, model, request, stream):
        provider = model.split("/")[0]
        self.broken += self.breakers.called(model)
        self.in_flight[provider] += 1
        if self.in_flight[provider] > (self.settings.providers[provider].max_parallel or 8):
            self.broken.append(f"limits: more calls at once to {provider} than max_parallel")
        try:
            await super().respond(model, request, stream)
        finally:
            self.in_flight[provider] -= 1

    def reply_to(self, asked):
        dice, delay = self.dice, self.dice.choice([0, 0.3, 1, 1, 2, 8])
        tag = f"reply-{len(self.asked)}-end"
        spared = self._sturdy_lead and "You lead the panel" in asked.prompt
        if not spared and (asked.model in self._down or dice.random() < self._failure_rate):
            return self._failure(
                self._down.get(asked.model), delay, vote(text=f"[F1: wrong] - {tag}", reason=tag)
            )
        if "Try to refute" in asked.prompt and dice.random() < self._refused_checks:
            return self._failure("refused", delay, f"[F1: wrong] - {tag}")
        self.whole_answers.add(tag)
        if "Reply in exactly this form" in asked.prompt:
            return Reply(f"SCOPE: {dice.choice(['OK', 'OK', 'BROAD'])} - why\nBRIEF: COMPLETE", delay)
        if "Grade each source" in asked.prompt:
            return Reply("\n".join(f"S{n}: {dice.choice('ABE')} - why" for n in (1, 2, 3)), delay)
        if "UNSUPPORTED:" in asked.prompt:
            return Reply(dice.choice(["NONE", "UNSUPPORTED: It is fast"]), delay)
        if "SCORE:" in asked.prompt:
            return Reply(f"SCORE: {dice.choice([5, 9])}", delay)
        position = dice.choice(VOTES[2:] if dice.random() < self._opposition else VOTES[:2])
        prose = dice.choice(["It is fast.", "It holds [S1].", "It holds [S9]."])
        if asked_about := re.findall(r"(F\d+), said to be", asked.prompt):
            prose = "\n".join(f"[{each}: {dice.choice(self._opinions)}] - {tag}" for each in asked_about)
            if "Try to refute" in asked.prompt and dice.random() < 0.8:
                return Reply(prose, delay)
        elif "[FINDING: " in asked.prompt:
            raised = dice.sample(FAULTS, dice.choice([0, 0, 1, 2]))
            prose = "\n".join(f"[FINDING: {dice.choice(self._severities)}] {each}" for each in raised)
        return Reply(
            vote("PROPOSAL" if "You lead the panel" in asked.prompt else position, tag, prose), delay
        )

    def _failure(self, kind, delay, tempting):
        """Text that comes before a fault holds a marker, which must never count."""
        dice = self.dice
        text = dice.choice(["", "", tempting])
        if kind is None and dice.random() < 0.35:
            return dice.choice(
                [
                    Reply("", delay),
                    Reply("Much can be said on both sides.", delay),
                    Reply(tempting, 1000),
                    Reply(tempting, delay, pause=1000),
                    Reply(text, delay, RuntimeError("a bug in the provider")),
                ]
            )
        kind = kind or dice.choice(self._kinds)
        wait = dice.choice([None, None, 0, 3, 45, 200]) if kind in ("rate_limit", "quota") else None
        return fail(kind, delay, text, wait=wait, model_only=dice.random() < 0.3)

    def random_command(self):
        dice, tasks = self.dice, self.discussion.tasks
        unanswered = (
            [key for key, task in tasks.items() if task.answer is None] or list(tasks) or ["1.nobody"]
        )
        task = dice.choice(unanswered)
        if self.discussion.findings and dice.random() < 0.3:
            rule = dice.choice([commands.Dismiss, commands.Dismiss, commands.Confirm, commands.Unsettle])
            return rule(f"F{dice.choice(list(self.discussion.findings))}")
        return dice.choice(
            [
                commands.Retry(task),
                commands.Retry(task),
                commands.Retry(),
                commands.Retry(task, dice.choice(["spare/m", "bench"])),
                commands.Continue(),
                commands.AnswerByHand(task, "By hand.", dice.choice(VOTES)),
                commands.AnswerByHand(task, "By hand.\n[F1: wrong] - by hand", dice.choice(VOTES)),
                commands.Skip(task),
                commands.Unskip(task),
                commands.Resume(),
                commands.WakeAtReset(),
                commands.AddNote("Mind the cost."),
                commands.AskSide(dice.choice(list(self.discussion.seats)), "Why?"),
                dice.choice([commands.AddRound(), commands.Stop(), commands.Decide("accept")]),
            ]
        )

    async def send(self, command):
        if not isinstance(command, commands.WakeAtReset):
            self.breakers.person_acted()
        with suppress(Refused):
            await super().send(command)

    async def play(self, only_reviews=False):
        dice, review = self.dice, self.dice.random() < 0.4 or only_reviews
        source = SourceAdded(
            self.now(), 1, "file", "notes.md", Text("The queue is slow.\n" * dice.choice([1, 300]))
        )
        await self.start(
            CHANGE if review else "Move the queue to Postgres?",
            events=[source] * (dice.random() < 0.3),
            mode="review" if review else "ask",
            type=dice.choice(list(TYPES)),
            rounds=None if review else dice.randint(1, 4),
            independent=not review and dice.random() < 0.15,
            accept_partial=dice.random() < (0.5 if review else 0.2),
            strict=dice.random() < 0.1,
        )
        for _ in range(dice.choice([0, 1, 3, 8])):
            await asyncio.sleep(
                dice.choice([0, 0.001, 1, 1.003, 2, 5, 30, 300]) * dice.choice([1, dice.random()])
            )
            if (roll := dice.random()) < 0.15:
                await self.quit(crash=roll < 0.1)
                self.breakers = promises.BreakerWatch()
            elif roll < 0.2:
                self.sleep(dice.choice([30, 30_000]))
            else:
                await self.send(self.random_command())
        if self.driver.journal.dead or self.discussion.state == "interrupted":
            await self.send(commands.Resume())
        done, _ = await asyncio.wait([self.run], timeout=LONGEST_RUN)
        assert done, "ends: the discussion is still running"
        self.run.result()
        self.broken += promises.broken(self)
        if review:
            await self._settle_by_hand()
        await self.runtime.close()

    async def _settle_by_hand(self):
        """Whatever failed, a person who answers the votes and dismisses the blockers gets a verdict."""
        for _ in range(20):
            if (verdict := verdict_of(self.discussion)).decision != "incomplete":
                return
            if verdict.reason == "no_proposal":
                if self.discussion.ended:  # The user ended it before anyone was asked.
                    return
                command = (
                    commands.Continue()
                    if self.discussion.state == "finished"
                    else commands.Resume(budget=100)
                )
            elif verdict.unsettled or verdict.overruled:
                command = commands.Dismiss((*verdict.unsettled, *verdict.overruled)[0])
            elif unheard := [
                key for key, task in self.discussion.tasks.items() if task.is_vote and not task.answer
            ]:
                command = commands.AnswerByHand(unheard[0], "By hand.", "SUPPORT")
            elif self.discussion.state == "interrupted":
                command = commands.Resume(budget=100)
            else:
                break
            await self.send(command)
            await self.finish()
        self.broken.append(f"a way out: the verdict stays {verdict.reason}")


def broken_promises(seed, only_reviews=False):
    async def main():
        world = Chaos(seed)
        await world.play(only_reviews)
        return world.broken

    try:
        return run_virtually(main())
    except AssertionError as error:
        return [str(error)]
