"""A panel of scripted experts on a clock that the test moves, so that every screen is the same each time."""

import asyncio
from contextlib import asynccontextmanager
from random import Random

import pytest

from allheard.core import Brief, Fault, FaultError, connect
from allheard.core.engine.run.clock import Clock
from allheard.tui.dashboard.app import Dashboard
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL, SEATS, until

DAY = 86_400
PANEL = "".join(f'[experts.{name}]\nmodel = "lab/{name}"\n' for name in SEATS)


class Lab:
    QUOTA = Fault("quota", "You exceeded your current quota.", model_only=True)

    def __init__(self, home):
        self.now, self.asked, self.replies = 1_800_000_000.0, [], {}
        self.released = asyncio.Event()
        self.settings = home / "config.toml"
        self.configure()

    def configure(self, more=""):
        self.settings.write_text(f"{PANEL}\n{more}\n")

    def connect(self):
        return connect(providers={"lab": self._answer}, clock=Clock(lambda: self.now), random=Random(1))

    @asynccontextmanager
    async def dashboard(self, size=(80, 24), **opening):
        app = Dashboard(self.engine, **opening)
        app.NOTIFICATION_TIMEOUT = 600  # However slow the machine, only a key clears a message.
        async with app.run_test(size=size, notifications=True) as pilot:
            yield pilot

    async def ask(self, question, **replies):
        """A reply is a text or a fault, by model."""
        self.replies = replies
        return (await self.engine.ask(question)).id

    async def start(self, question):
        """One that runs until `released` is set."""
        self.replies = {"security": self.released}
        name = await self.engine.start(Brief(question))
        await until(self.engine, name, lambda each: sum(task.closed for task in each.tasks.values()) == 3)
        return name

    async def fill(self):
        """A week with each kind of ending."""
        for question, replies in {
            "Drop Python 3.9?": {},
            "Adopt a monorepo? 単一のリポジトリ": {"coder": vote("OBJECTION", "builds would take an hour")},
            "Split the billing service?": {"reviewer": Fault("refused", "Stopped by the content filter.")},
            "Move the job queue to Postgres?": {"security": self.QUOTA},
            "Keep sessions in Redis, or in signed cookies with a short life?": {"security": self.QUOTA},
        }.items():
            await self.ask(question, **replies)
            self.now += DAY
        await self.engine.interrupt(await self.start("Replace cron with a scheduler?"))
        self.now += 600
        await self.start("Is gRPC worth it for internal calls?")

    async def _answer(self, request):
        self.asked.append(request)
        reply = self.replies.get(request.model)
        if isinstance(reply, Fault):
            raise FaultError(reply)
        if isinstance(reply, asyncio.Event):
            await reply.wait()
            return vote()
        return reply or (PROPOSAL if "You lead the panel" in f"{request.system}{request.prompt}" else vote())


@pytest.fixture
async def lab(home):
    lab = Lab(home)
    async with lab.connect() as lab.engine:
        yield lab


@pytest.fixture
def editor(home, monkeypatch):
    """Sets `$EDITOR` to a program that saves this text."""

    def saves(text):
        (source := home / "typed.txt").write_text(text)
        monkeypatch.setenv("EDITOR", f"""sh -c 'cat "$0" > "$1"' {source}""")

    return saves
