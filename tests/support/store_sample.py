"""Freezes a sample of the store's format: `python -m tests.support.store_sample`.

Run it for a release. From then on, any change to a stored type needs a new format.
"""

import asyncio
import gzip
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import get_args

from msgspec.structs import replace

from allheard.core import Fault, commands, verdict_of
from allheard.core.discussion import events as e
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.setup import Text
from allheard.core.engine.history import Draft
from allheard.core.engine.run.clock import Clock
from allheard.core.findings.finding import Carried
from allheard.core.findings.report import Report
from tests.support.panels import until
from tests.support.store_format import FORMAT, SAMPLES, digest, released
from tests.support.stores import Experts, ask, brief, everything, sql

NOW = 1.8e9
_WORDING = ("message", "next_step", "summary")


def facts(value):
    """JSON without the sentences that a later release may word otherwise."""
    if isinstance(value, dict):
        return {key: facts(each) for key, each in value.items() if key not in _WORDING}
    return [facts(each) for each in value] if isinstance(value, list) else value


async def _fill(engine, experts):
    await engine.wait(await engine.start(brief("Move the queue to Postgres? Größe: 数据"), key="sample:1"))
    experts.hold("two")
    interrupted = await engine.start(brief("Cache it?"))
    await until(engine, interrupted, lambda discussion: verdict_of(discussion).support == 2)
    await engine.interrupt(interrupted)
    experts.held.clear()

    experts.faults["three"] = Fault("quota", "No credit.", reset_at=NOW + 9000, model_only=True)
    steered = (await ask(engine, "Shard it?")).id
    for command in (
        commands.Skip("1.security", "Away."),
        commands.Unskip("1.security"),
        commands.Retry("1.security"),
        commands.AnswerByHand("1.security", "Fine by me.", "SUPPORT"),
        commands.AskSide("coder", "Why?"),
        commands.AddNote("Mind the cost."),
        commands.AddRound(),
        commands.Decide("accept", "Go."),
    ):
        await engine.send(steered, command)
        await engine.wait(steered)
    await engine.history.keep_draft(f"{steered}.2.security", Draft("Half a thought", "CONCERN"))

    plain = await engine.load(interrupted)
    await engine.history.add("sample:2", lambda name: _rarer_events(name, plain))


def _rarer_events(name, like):
    fault, answer = Fault("unclear", code="E203"), like.task("1.coder").answer
    return [
        e.Started(NOW, name, replace(like.setup, mode="review"), like.policy),
        e.SourceAdded(NOW, 1, "file", "notes.md", Text("Some notes.")),
        *(e.TaskOpened(NOW, f"1.{expert}", "vote", 1, expert) for expert in ("coder", "reviewer")),
        e.Slept(NOW, 60),
        e.Answered(NOW, "1.coder", answer),
        e.Marked(NOW, "1.coder", Text("Marked.")),
        e.FindingsCarried(NOW, (Carried(1, "coder", "own/one", Report("major", "It is slow."), "open"),), 1),
        e.FindingRuled(NOW, 1, "dismissed", "It is meant."),
        e.AttemptStarted(NOW, "1.reviewer", e.Step(), "own/two", Text("Review."), (Text("This."),)),
        e.LookedUp(NOW, "1.reviewer", 1, Text("[NEED: pay.py]"), (), Text("There is no such file.")),
        e.BlockersFiled(NOW, "1.reviewer", "own/two", (Report("blocker", "It is wrong."),), (2,)),
        e.PartsJoined(NOW, "1.reviewer", e.Step(), "own/two"),
        e.FlawFound(NOW, "1.reviewer", fault),
        e.TaskHeld(NOW, "1.reviewer", e.Step(), "own/two", fault),
        e.Withdrawn(NOW, "1.reviewer", "Not needed."),
        e.LimitationNoted(NOW, Limitation("E403", "A duplicate was left out.")),
        e.Continued(NOW, 1),
        e.Ended(NOW),
        e.Stopped(NOW, "finished"),
    ]


async def main():
    if FORMAT in released():
        raise SystemExit(f"Format {FORMAT} is released, and its sample is never made again.")
    experts = Experts()
    with TemporaryDirectory() as home:
        async with experts.connect(home, clock=Clock(lambda: NOW), random=Random(1)) as engine:
            await _fill(engine, experts)
            expected = facts(await everything(engine))
        path = Path(home, "allheard.db")
        stored = {json.loads(body)["type"] for (body,) in sql(path, "SELECT body FROM events")}
        if missing := {event.__name__ for event in get_args(e.Event)} - stored:
            raise SystemExit(f"Add these events to the sample: {', '.join(sorted(missing))}")
        (SAMPLES / f"format-{FORMAT}.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        (SAMPLES / f"format-{FORMAT}.json").write_text(json.dumps(expected) + "\n")
    with (SAMPLES / "released.txt").open("a") as file:
        file.write(f"{FORMAT} {digest(FORMAT)}\n")


if __name__ == "__main__":
    asyncio.run(main())
