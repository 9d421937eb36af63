"""The real engine on virtual time, with scripted models and a journal that a crash can cut short."""

import asyncio
import functools
import selectors
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from allheard.core import Brief, Fault, FaultError, Refused
from allheard.core.discussion.events import Started
from allheard.core.discussion.fold import apply, crashed, fold
from allheard.core.engine.pool import Pool
from allheard.core.engine.run.clock import Clock
from allheard.core.engine.run.driver import Driver
from allheard.core.engine.run.runtime import Observer, Runtime
from allheard.core.engine.start.prepare import prepare
from allheard.core.providers.base import Provider
from allheard.core.recovery.policy import Limits, Policy
from allheard.core.settings.schema import ExpertSettings, PanelSettings, ProviderSettings, Settings
from allheard.core.store.codec import Codec
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL, SEATS

EPOCH = 1_800_000_000.0


class _Jumping(selectors.SelectSelector):
    time = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and no timer is set"
        self.time += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _Jumping()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.time


def run_virtually(main):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(main)


@dataclass
class Reply:
    """Some text after `delay` seconds, and then the end, a fault, or `pause` seconds of silence."""

    text: str = ""
    delay: float = 1
    fault: Fault | Exception | None = None
    pause: float = 0


def fail(kind, delay=0, text="", **fields):
    return Reply(text, delay, Fault(kind, f"scripted {kind}", **fields))


@dataclass
class Asked:
    model: str
    at: float
    prompt: str
    remedy: str


class _Scripted(Provider):
    def __init__(self, world, name):
        self._world, self._name = world, name

    async def answer(self, request, stream):
        await self._world.respond(f"{self._name}/{request.model}", request, stream)


class Disk:
    """What a store would hold: encoded events and their texts, as of the last commit."""

    def __init__(self):
        self.bodies, self.texts = [], []

    def read(self):
        codec = Codec()
        codec.learn(self.texts)
        return codec, codec.decode(self.bodies)


class MemoryJournal:
    COMMIT_SECONDS = 0.002

    def __init__(self, disk, discussion, codec):
        self.discussion, self.receipts, self.dead = discussion, {}, False
        self._disk, self._codec, self._unwritten, self._commit = disk, codec, [], None

    def record(self, event):
        self.append(event)
        apply(self.discussion, event)

    def append(self, event):
        self._unwritten.append(self._codec.encode(event))
        if self._commit is None:
            self._commit = asyncio.Event()
            asyncio.get_running_loop().call_later(self.COMMIT_SECONDS, self._write)

    def acknowledge(self, command, refusal):
        self.receipts[command] = refusal

    async def stored(self):
        if self._commit:
            await self._commit.wait()

    release = stored

    def _write(self):
        if not self.dead:
            self._disk.bodies += self._unwritten
            self._disk.texts += self._codec.take_new_texts()
        self._commit.set()
        self._unwritten, self._commit = [], None


def settings_for(seats=SEATS, experts=None, providers=None, limits=None, policy=None, **more):
    """Each expert is on the provider `NAME`, as the model `NAME/m`."""
    entries = {name: {} for name in seats} | (experts or {})
    experts = {name: ExpertSettings(**{"model": f"{name}/m", **fields}) for name, fields in entries.items()}
    models = [model for entry in experts.values() for model in (entry.model, *entry.fallback) if "/" in model]
    fields = {model.split("/")[0]: {} for model in ["spare/m", *models]} | (providers or {})
    limits = Limits(**limits or {})
    return Settings(
        providers={name: ProviderSettings("command", **each) for name, each in fields.items()},
        experts=experts,
        panels={"default": PanelSettings(tuple(seats))},
        limits=limits,
        recovery=Policy(limits, **policy or {}),
        **more,
    )


class World(Observer):
    """One discussion, and the processes that drive it one after another."""

    def __init__(self, settings=None, *, seed=0, attended=False):
        self.settings, self.attended = settings or settings_for(), attended
        self.disk, self.asked, self.driver, self.run = Disk(), [], None, None
        self._random, self._scripts, self._slept, self._commands = Random(seed), {}, 0.0, 0
        self._boot()

    def _boot(self):
        pool = Pool(self.settings, {name: _Scripted(self, name) for name in self.settings.providers})
        clock = Clock(self.now, lambda: 0.0)
        self.runtime = Runtime(pool, lambda _: self.settings, self, clock, self._random, self.attended)

    def now(self):
        return EPOCH + self.elapsed + self._slept

    @property
    def elapsed(self):
        return asyncio.get_running_loop().time()

    @property
    def discussion(self):
        return self.driver.discussion

    def script(self, model, *replies):
        """In order, and the last one repeats. A reply is text, a `Reply`, or a function of the `Asked`."""
        self._scripts[model if "/" in model else f"{model}/m"] = list(replies)

    def calls(self, model):
        return [asked for asked in self.asked if asked.model in (model, f"{model}/m")]

    def gaps(self, model):
        times = [asked.at for asked in self.calls(model)]
        return [later - earlier for earlier, later in pairwise(times)]

    def reply_to(self, asked):
        script = self._scripts.get(asked.model) or [
            PROPOSAL if "You lead the panel" in asked.prompt else vote()
        ]
        reply = script.pop(0) if len(script) > 1 else script[0]
        return reply(asked) if callable(reply) else reply

    async def respond(self, model, request, stream):
        self.asked.append(asked := Asked(model, self.elapsed, request.prompt, request.remedy))
        reply = self.reply_to(asked)
        reply = Reply(reply) if isinstance(reply, str) else reply
        await asyncio.sleep(reply.delay)
        stream.write(reply.text)
        await asyncio.sleep(reply.pause)
        if reply.fault:
            raise FaultError(reply.fault) if isinstance(reply.fault, Fault) else reply.fault

    async def start(self, question="Move the queue to Postgres?", events=(), earlier=(), **options):
        prepared = await prepare(Brief(question, **options), self.runtime.pool, earlier, self.now())
        started = Started(self.now(), "k3f9", prepared.setup, prepared.policy, self.attended)
        journal = MemoryJournal(self.disk, fold([started]), Codec())
        journal.append(started)
        for event in (*prepared.events, *events):
            journal.record(event)
        self._launch(journal)
        await journal.stored()

    async def ask(self, *question, **options):
        await self.start(*question, **options)
        return await self.finish()

    async def finish(self):
        await asyncio.shield(self.run)
        return self.discussion

    async def send(self, command):
        if not self.driver.taking_commands:
            await asyncio.wait([self.run])
            codec, events = self.disk.read()
            self._launch(journal := MemoryJournal(self.disk, fold(events), codec))
            if journal.discussion.state == "running":
                journal.record(crashed(journal.discussion))
        self._commands += 1
        self.driver.obey(self._commands, command, self.now())
        await self.driver.journal.stored()
        if refusal := self.driver.journal.receipts[self._commands]:
            raise Refused(refusal)

    async def do(self, command):
        await self.send(command)
        return await self.finish()

    async def quit(self, *, crash=False):
        """End the process. A crash loses what was not committed."""
        await asyncio.sleep(0)
        self.driver.journal.dead = crash
        if self.driver.taking_commands:
            self.run.cancel()
        await self.run
        await self.runtime.close()
        self._boot()

    def sleep(self, seconds):
        """The machine sleeps: the wall clock moves on, and timers do not."""
        self._slept += seconds

    def _launch(self, journal):
        self.driver = Driver(self.runtime, journal)
        self.run = asyncio.create_task(self.driver.run())


def virtual(test):
    """Runs an async test on virtual time."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        return run_virtually(test(*args, **kwargs))

    return run
