"""An attempt goes from the queue to an answer or a fault. It never retries."""

import asyncio
from functools import partial

from allheard.core.discussion.look_ups import Served, limit_of_the_next, needs_in
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.prompts import Prompt
from allheard.core.discussion.replies.answers import failure_in, read_answer
from allheard.core.discussion.replies.needs import Need
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Reply
from allheard.core.engine.pool import Route
from allheard.core.engine.run.gate import Ticket
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.material import cleaned
from allheard.core.limits import ANSWER_BYTES, EVIDENCE_BYTES
from allheard.core.planning.actions import Call
from allheard.core.planning.timeouts import Timing, time_left
from allheard.core.providers import pricing
from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

_SEARCHED_IN_PLACE = 500_000
"""Looking for quotations in more characters than this would make the dashboard stutter."""


def request_for(call: Call, prompt: Prompt | None = None) -> Request:
    """Without `prompt` it has no text, which is enough to ask a provider for its output limit."""
    expert = call.task.asked_in(call.step)
    system, text = (str(prompt.system), "".join(prompt.parts)) if prompt else ("", "")
    return Request(call.model.partition("/")[2], system, str(text), call.step.remedy, expert.temperature)


class RunningAttempt:
    """A running attempt is one call, with its stream and its time-outs."""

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
        self.timing: Timing | None = None
        """It has none while it stands in our queue."""
        self.stream = Stream(
            runtime.clock.now, EVIDENCE_BYTES if call.task.kind.asks == "source" else ANSWER_BYTES
        )
        self.published = (0, 0)
        self.job: asyncio.Task[None] | None = None
        self._runtime, self._discussion, self._prompt = runtime, discussion, prompt
        self._timer: asyncio.TimerHandle | None = None
        self._timed_out: Fault | None = None
        self._scope: asyncio.Timeout | None = None

    @property
    def began(self) -> float | None:
        return self.timing.began if self.timing else None

    async def ask(self) -> Answer | Served:
        """Raises `FaultError`, or whatever a faulty provider raises."""
        self.timing = Timing(self._runtime.sleep.now())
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
        reply = Reply(self.text(), self.call.step, self.route.provider.marks_end)
        if needs := needs_in(self._discussion, self.call.task, reply):
            return await asyncio.to_thread(self._serve, needs)
        if fault := failure_in(self._discussion, self.call.task, reply.text, self._runtime.clock.now()):
            raise FaultError(fault)
        read = partial(read_answer, self._discussion, self.call.task, reply)
        to_search = sum(len(source.text or "") for source in self._discussion.sources.values())
        to_search += len(self._discussion.setup.question)
        return await asyncio.to_thread(read) if to_search > _SEARCHED_IN_PLACE else read()

    def _serve(self, needs: tuple[Need, ...]) -> Served:
        from allheard.core.evidence.repository.look_ups import serve

        setup, limit = (
            self._discussion.setup,
            limit_of_the_next(self._discussion, self.call.task, self.call.step, self.size),
        )
        assert setup.repository
        left_out = {each.path for each in setup.left_out}
        return serve(setup.repository, needs, self._runtime.pool.redactor, limit, left_out)

    def woke(self, seconds: float, now: float) -> None:
        if self.timing and self._scope and not self._timed_out:
            self.timing.slept, self.timing.woke = self.timing.slept + seconds, now
            self._watch()

    def text(self) -> str:
        redactor = self._runtime.pool.redactor
        if self.call.task.kind.asks == "source":
            return cleaned(self.stream.text, redactor)
        return redactor.known(self.stream.text)

    def usage(self, *, turned_away: bool = False) -> Usage | None:
        """A call that the provider turned away before any output is not billed. Any other may be."""
        usage, stream = self.stream.usage, self.stream
        if self.began is None or self.call.task.kind.asks == "source":
            return None
        if usage is None:
            if turned_away and stream.last_content is None:
                return None
            written = sum(map(len, stream.pieces)) + sum(map(len, stream.thoughts))
            usage = Usage(
                pricing.estimate_tokens(self.size), pricing.estimate_tokens(written), estimated=True
            )
        return pricing.priced(self.route.settings, self.call.model.partition("/")[2], usage)

    def _watch(self) -> None:
        """One timer looks at the stream now and then, so that a chunk costs no timer of its own."""
        now, loop = self._runtime.sleep.now(), asyncio.get_running_loop()
        assert self.timing and self._scope
        left = time_left(self._discussion, self.call, self.timing, self.stream.last_content, now)
        if self._timer:
            self._timer.cancel()
        if isinstance(left, Fault):
            self._timed_out = left
            self._scope.reschedule(loop.time())
        else:
            self._timer = loop.call_later(left, self._watch)
