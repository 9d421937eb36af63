"""One attempt, from the queue to an answer or a fault. It never retries."""

import asyncio
from functools import partial
from typing import NamedTuple

from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.prompts import Prompt
from allheard.core.discussion.replies.answers import failure_in, read_answer
from allheard.core.discussion.state import Discussion
from allheard.core.engine.pool import Route
from allheard.core.engine.run.gate import Ticket
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.material import cleaned
from allheard.core.limits import ANSWER_BYTES, EVIDENCE_BYTES
from allheard.core.planning.actions import Call
from allheard.core.providers import pricing
from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

_SEARCHED_IN_PLACE = 500_000
"""Looking for quotations in more characters than this would make the dashboard stutter."""
_TO_SHOW_LIFE = 5.0
"""Seconds that a call gets after a sleep, to hand in what arrived meanwhile."""


class _Patience(NamedTuple):
    response: float
    silence: float
    whole: float


def request_for(call: Call, prompt: Prompt | None = None) -> Request:
    """Without `prompt` it has no text, which is enough to ask a provider for its output limit."""
    expert = call.step.stand_in or call.task.seat.expert
    system, text = (str(prompt.system), "".join(prompt.parts)) if prompt else ("", "")
    return Request(call.model.partition("/")[2], system, str(text), call.step.remedy, expert.temperature)


class RunningAttempt:
    def __init__(
        self,
        runtime: Runtime,
        discussion: Discussion,
        call: Call,
        route: Route,
        prompt: Prompt,
        ticket: Ticket,
        ceiling: float,
    ) -> None:
        self.call, self.route, self.ticket = call, route, ticket
        self.number = len(call.task.attempts) + 1
        self.size = prompt.size
        self.ceiling = ceiling
        """The most that it could cost, held against the budget while it runs."""
        self.began: float | None = None
        self.stream = Stream(
            runtime.clock.now, EVIDENCE_BYTES if call.task.purpose == "fetch" else ANSWER_BYTES
        )
        self.slept = 0.0
        """Seconds that the machine slept, or this process stood still, while it ran."""
        self.published = (0, 0)
        self.job: asyncio.Task[None] | None = None
        self._runtime, self._discussion, self._prompt = runtime, discussion, prompt
        self._timer: asyncio.TimerHandle | None = None
        self._timed_out: Fault | None = None
        self._scope: asyncio.Timeout | None = None
        self._spared_until = 0.0

    async def ask(self) -> Answer:
        """Raises `FaultError`, or whatever a faulty provider raises."""
        self.began = self._runtime.sleep.now()
        try:
            async with asyncio.timeout(None) as self._scope:
                self._watch()
                await self.route.provider.answer(request_for(self.call, self._prompt), self.stream)
        except TimeoutError:
            raise FaultError(self._timed_out or Fault("timeout", "The provider timed out.")) from None
        finally:
            self._scope = None
            if self._timer:
                self._timer.cancel()
        task, step, marks_end = self.call.task, self.call.step, self.route.provider.marks_end
        if fault := failure_in(self._discussion, task, text := self.text(), self._runtime.clock.now()):
            raise FaultError(fault)
        read = partial(read_answer, self._discussion, task, text, step, marks_end)
        to_search = sum(len(source.text or "") for source in self._discussion.sources.values())
        return await asyncio.to_thread(read) if to_search > _SEARCHED_IN_PLACE else read()

    def woke(self, seconds: float, now: float) -> None:
        if self._scope and not self._timed_out:
            self.slept, self._spared_until = self.slept + seconds, now + _TO_SHOW_LIFE
            self._watch_in(_TO_SHOW_LIFE)

    def text(self) -> str:
        redactor = self._runtime.pool.redactor
        if self.call.task.purpose == "fetch":
            return cleaned(self.stream.text, redactor)
        return redactor.known(self.stream.text)

    def usage(self, *, turned_away: bool = False) -> Usage | None:
        """A call that the provider turned away before any output is not billed. Any other may be."""
        usage, stream = self.stream.usage, self.stream
        if self.began is None or self.call.task.purpose == "fetch":
            return None
        if usage is None:
            if turned_away and stream.last_content is None:
                return None
            written = sum(map(len, stream.pieces)) + sum(map(len, stream.thoughts))
            usage = Usage(
                pricing.estimate_tokens(self.size), pricing.estimate_tokens(written), estimated=True
            )
        return pricing.priced(self.route.settings, self.call.model.partition("/")[2], usage)

    def _patience(self) -> _Patience:
        limits = self._discussion.policy.limits
        if self.call.task.purpose == "fetch":
            return _Patience(limits.fetch, limits.fetch, limits.turn)
        again = any(each.fault and each.fault.kind == "timeout" for each in self.call.task.failures)
        return _Patience(
            limits.response * (2 if again or self.call.step.retry else 1), limits.silence, limits.turn
        )

    def _watch_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._watch)

    def _watch(self) -> None:
        """One timer looks at the stream now and then, so that a chunk costs no timer of its own."""
        now, last, patience = self._runtime.sleep.now(), self.stream.last_content, self._patience()
        assert self.began is not None and self._scope is not None
        quiet_until = self.began + patience.response if last is None else last + patience.silence
        end = self.began + self.slept + patience.whole
        if (due := max(min(quiet_until, end), self._spared_until)) > now:
            self._watch_in(min(due - now, patience.silence))
            return
        code = "E101" if self.route.name == "web" else None
        if self.route.name == "tool":
            self._timed_out = Fault("tool_failed", f"No result within {patience.response:g} s.")
        elif now >= end:
            self._timed_out = Fault("timeout", f"Not finished after {patience.whole:g} s.", code or "E302")
        elif last is None:
            self._timed_out = Fault("timeout", f"Nothing arrived within {patience.response:g} s.", code)
        else:
            self._timed_out = Fault("timeout", f"It paused for over {patience.silence:g} s.", code)
        self._scope.reschedule(asyncio.get_running_loop().time())
