"""An attempt goes from the queue to an answer or a fault. It never retries."""

import asyncio
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from allheard.core.discussion.look_ups import Served, limit_of_the_next, needs_in
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.prompts import Prompt, prompt_for
from allheard.core.discussion.replies.answers import failure_in, read_answer
from allheard.core.discussion.replies.needs import Need
from allheard.core.discussion.setup import effort_for
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Reply
from allheard.core.effort import is_high
from allheard.core.engine.pool import Route
from allheard.core.engine.run.gate import Ticket
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.material import cleaned
from allheard.core.limits import ANSWER_BYTES, EVIDENCE_BYTES
from allheard.core.planning.actions import Call
from allheard.core.planning.caching import LONGEST_WAIT, WORTH_CACHING, cache_points
from allheard.core.planning.timeouts import Timing, time_left
from allheard.core.providers.base import Request, Stream
from allheard.core.providers.tokens import likely_tokens, tokens_of_length
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

_SEARCHED_IN_PLACE = 500_000
"""Looking for quotations in more characters than this would make the dashboard stutter."""


class PlannedCall(NamedTuple):
    """A planned call has its provider and its prompt, and has yet to pass the budget and the gate."""

    call: Call
    route: Route
    prompt: Prompt
    request: Request
    """It has no text yet, since joining the prompt's parts takes as much memory again."""
    prefixes: tuple[int, ...]
    """Each stands for this model and the prompt up to one cache point."""


def plan_call(discussion: Discussion, call: Call, route: Route) -> PlannedCall:
    task, step, model = call.task, call.step, call.model.partition("/")[2]
    prompt = prompt_for(discussion, task, Asking(step, call.notes), shared_first=route.provider.shared_first)
    expert = task.asked_in(step)
    effort = effort_for(discussion.setup, expert, step.remedy, reasons=route.provider.reasons(model))
    points = cache_points(discussion, call, prompt) if prompt.size > WORTH_CACHING else ()
    points = points if points and route.provider.caches(model) else ()
    cut_offs = sum(
        bool(each.fault and each.fault.output_limit) for each in task.failures if each.model == call.model
    )
    # A provider may hold the reply to the form of a position, which is not what every kind asks for again.
    remedy = "plain" if step.remedy == "position" and task.kind.prompt_again else step.remedy
    request = Request(model, "", "", remedy, expert.temperature, effort, points, cut_offs)
    ends = list(accumulate(map(len, prompt.parts))) if points else []
    prefixes = tuple(hash((call.model, effort, prompt.parts[: ends.index(point) + 1])) for point in points)
    return PlannedCall(call, route, prompt, request, prefixes)


class RunningAttempt:
    """A running attempt is one call, with its stream and its time-outs."""

    def __init__(
        self, runtime: Runtime, discussion: Discussion, planned: PlannedCall, ticket: Ticket, ceiling: float
    ) -> None:
        call, prompt = planned.call, planned.prompt
        self.planned, self.call, self.route, self.ticket = planned, call, planned.route, ticket
        self.is_warming = False
        """Other seats wait until the model has read this prompt into its cache."""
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
        """It raises `FaultError`, or whatever a faulty provider raises."""
        request = self.planned.request
        unseen = is_high(request.effort) and self.route.provider.hides_reasoning(request.model)
        self.timing = Timing(self._runtime.sleep.now(), thinks_long_unseen=unseen)
        loop = asyncio.get_running_loop()
        patience = loop.call_later(LONGEST_WAIT, self.stream.begin) if self.is_warming else None
        try:
            async with asyncio.timeout(None) as self._scope:
                self._watch()
                await self.route.provider.answer(self._request(), self.stream)
        except TimeoutError:
            raise FaultError(self._timed_out or Fault("timeout", "The provider timed out.")) from None
        finally:
            self._scope = None
            for timer in filter(None, (self._timer, patience)):
                timer.cancel()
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

        setup = self._discussion.setup
        limit = limit_of_the_next(self._discussion, self.call.task, self.call.step, self.size)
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
            read = likely_tokens([self._prompt.system, *self._prompt.parts])
            usage = Usage(read, tokens_of_length(written), estimated=True)
        asked = self.planned.request.model
        priced = self.route.priced(stream.model or asked, usage)
        # A model that is newer than the price list is reckoned like the newest of its family.
        return self.route.priced(asked, usage) if stream.model and priced.billing == "unknown" else priced

    def _request(self) -> Request:
        return replace(
            self.planned.request, system=str(self._prompt.system), prompt=str("".join(self._prompt.parts))
        )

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
