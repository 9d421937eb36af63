"""One scripted discussion on a clock that only moves when told to, for snapshots and the guide's pictures."""

import json
from contextlib import asynccontextmanager
from random import Random

from allheard.core import Brief, connect, verdict_of
from allheard.core.engine.run.clock import Clock
from tests.support.model_server import Answer, Hold, Raw, vote
from tests.support.panels import until

START = 1_767_618_000.0  # 2026-01-05 13:00 UTC
QUESTION = "Move the job queue from Redis to Postgres?"
SEATS = {
    "architect": "claude/opus",
    "coder": "codex/default",
    "reviewer": "claude/sonnet",
    "tester": "ollama/qwen3",
    "security": "gemini/pro",
}
FIRST = """\
Yes. Move the queue to Postgres, and keep Redis as a cache only.

- A job and the rows that it changes commit together, so no job is lost or run twice.
- Workers take jobs with a table lock.
- Switch all workers over in one release.

[POSITION: PROPOSAL]"""
SECOND = """\
Yes. Move the queue to Postgres in two releases, and keep Redis as a cache only.

- A job and the rows that it changes commit together, so no job is lost or run twice.
- Workers take jobs with `FOR UPDATE SKIP LOCKED`.
- Write to both queues for a week, then switch the workers over.

[POSITION: PROPOSAL] - Row locks replace the table lock, and both queues run side by side for a week."""
REVIEW = """\
## The locking is fixed

With `SKIP LOCKED`, workers no longer wait for each other:

```sql
SELECT id FROM jobs
WHERE run_at <= now()
ORDER BY run_at LIMIT 1
FOR UPDATE SKIP LOCKED;
```

## Two risks remain

| Risk | When it bites | Remedy |
| --- | --- | --- |
| Dead rows | Above 200 jobs a second | Vacuum this table more often |
| Double runs | While both queues are live | One idempotency key a job |

1. **There is still no way back** once the first job is written to Postgres alone.
2. Nothing says who drains Redis, or how we know that it is empty. Both belong in the plan before the second \
release goes out.

[POSITION: CONCERN] - The second release has no way back."""
_LIMIT = {"error": {"message": "You have reached your usage limit.", "type": "rate_limit_error"}}


class Showcase:
    def __init__(self, home, server):
        self.now, self._server = START, server
        text = "".join(
            server.toml(name)
            + (
                "billing = 'free'\n"
                if name == "ollama"
                else "price = {input = 30, output = 150}\nmax_output = 8192\n"
            )
            for name in dict.fromkeys(model.partition("/")[0] for model in SEATS.values())
        )
        text += "".join(f"[experts.{name}]\nmodel = {json.dumps(model)}\n" for name, model in SEATS.items())
        (home / "config.toml").write_text(text)
        self._proposals = Hold(FIRST), Hold(SECOND)
        self._review = Hold(Answer(REVIEW, chunks=20), after=17)
        self._test = Hold(Answer(vote(reason="It can be tested."), "What could a test not reach? "), after=3)
        self._limit = Hold(Raw(429, _LIMIT, {"retry-after": "2530"}))
        server.script("opus", *self._proposals)
        server.script(
            "default", vote("OBJECTION", "A table lock lets only one worker run at a time."), vote()
        )
        server.script("sonnet", vote("CONCERN", "One release leaves no way back."), self._review)
        server.script("qwen3", vote("SUPPORT_WITH_CONDITIONS", "Load-test it first."), self._test)
        server.script("pro", vote(), self._limit, vote())

    async def start(self):
        prepared = await self.engine.prepare(Brief(QUESTION, rounds=2))
        self.preflight, self.id = self.engine.preflight(prepared), await self.engine.start(prepared)
        await self._server.until_called("opus")

    async def to_the_second_vote(self):
        """One voter has answered, one writes, one thinks, and one has yet to meet its usage limit."""
        self.now += 24
        self._proposals[0].release()
        await self._server.until_called("opus", 2)
        self.now += 66
        self._proposals[1].release()
        await until(
            self.engine, self.id, lambda each: len(each.rounds[1].votes) and each.task("2.coder").answer
        )
        async for update in self.engine.follow(self.id):
            review, test = update.streams.get("2.reviewer"), update.streams.get("2.tester")
            if review and "belong in the " in review.text and test and "reach?" in test.thinking:
                break
        self.now += 12

    async def to_the_failure(self):
        self._limit.release()
        await until(self.engine, self.id, lambda each: each.task("2.security").escalated)
        await until(self.engine, self.id, lambda each: each.task("2.security").attempts[0].health)

    async def to_the_end(self):
        self.now += 5
        self._review.release()
        self._test.release()
        return verdict_of(await self.engine.wait(self.id))


@asynccontextmanager
async def showcase(home, server):
    staged = Showcase(home, server)
    clock = Clock(lambda: staged.now, lambda: staged.now)
    async with connect(home, attended=True, clock=clock, random=Random(1)) as staged.engine:
        await staged.start()
        yield staged
