"""The one API that the command line, the dashboard, the MCP server and your own programs use."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random
from typing import Any, ParamSpec, Protocol, cast

from msgspec.structs import asdict, replace

from allheard.core.discussion.commands import AnswerByHand, Command
from allheard.core.discussion.state import Discussion
from allheard.core.engine.follow import Update, follow
from allheard.core.engine.history import History
from allheard.core.engine.pool import Pool
from allheard.core.engine.run.clock import Clock
from allheard.core.engine.run.dispatch import Dispatch
from allheard.core.engine.run.observer import StoreObserver
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.engine.start.following import LAST, LastReview
from allheard.core.engine.start.material import cleaned, within
from allheard.core.engine.start.preflight import Preflight, preflight, require_providers
from allheard.core.engine.start.prepare import prepare
from allheard.core.errors import Refused
from allheard.core.home import Home
from allheard.core.limits import ANSWER_BYTES, QUESTION_BYTES
from allheard.core.options import Options
from allheard.core.providers.base import Provider
from allheard.core.providers.function import AnswerFunction, FunctionProvider
from allheard.core.recovery.breaker import BreakerView
from allheard.core.redact import Redactor
from allheard.core.settings.load import load_settings
from allheard.core.settings.schema import Settings
from allheard.core.store.store import Store

_Keywords = ParamSpec("_Keywords")


class _Discussing(Protocol[_Keywords]):
    def __call__(
        self, text: str = "", /, *none: _Keywords.args, **options: _Keywords.kwargs
    ) -> Coroutine[Any, Any, Discussion]: ...


def _with_keywords_of(_: Callable[_Keywords, object]) -> Callable[[object], _Discussing[_Keywords]]:
    """A type checker then knows the method's options, without their being written out again."""
    return lambda method: cast("_Discussing[_Keywords]", method)


@asynccontextmanager
async def connect(
    home: str | Path | Home | None = None,
    *,
    config: str | Path | None = None,
    providers: Mapping[str, AnswerFunction | Provider] | None = None,
    attended: bool = False,
    clock: Clock | None = None,
    random: Random | None = None,
) -> AsyncIterator["Engine"]:
    """Open the settings and the store. Leaving interrupts what still runs here, and it can be resumed.

    `providers` are your own, by the name before the slash of a model. `attended` says that a person is
    watching: questions to the user are waited for, and a discussion goes on when a quota resets.
    """
    where = home if isinstance(home, Home) else Home.locate(config, home)
    own = {
        name: each if isinstance(each, Provider) else FunctionProvider(each)
        for name, each in (providers or {}).items()
    }
    named_file = str(where.config) if where.config_named else ""
    pool = Pool(load_settings(where), own, named_file)
    store = await Store.open(where)
    observer = StoreObserver(store)

    def read_settings(file: str) -> Settings:
        return load_settings(where.with_config(file))

    runtime = Runtime(pool, read_settings, observer, clock or Clock(), random or Random(), attended)
    dispatch = Dispatch(runtime, store)
    try:
        yield Engine(store, runtime, dispatch)
    finally:
        try:
            await dispatch.close()
            await runtime.close()
        finally:
            await store.close()
            dispatch.ownership.close()


class Engine:
    """An engine runs discussions. `connect` makes it. Bad input raises `InputError`."""

    def __init__(self, store: Store, runtime: Runtime, dispatch: Dispatch) -> None:
        self.home = store.home
        self.history = History(store, dispatch, runtime)
        self.notices = store.notices
        """What the user must be told apart from any one discussion. Take out what you have shown."""
        self._store, self._runtime, self._dispatch = store, runtime, dispatch

    @_with_keywords_of(Options)
    async def ask(self, question: str, **options: Any) -> Discussion:
        """Put a question to a panel, and wait for the verdict. The options are the fields of `Brief`."""
        return await self.wait(await self.start(Brief(question, **options)))

    @_with_keywords_of(Options)
    async def review(self, text: str = "", **options: Any) -> Discussion:
        """Put a text or a diff to the vote, unchanged, and wait for the verdict."""
        return await self.wait(await self.start(Brief(text, "review", **options)))

    async def prepare(self, brief: Brief, *, key_prefix: str = "") -> Prepared:
        """Check everything and read the files, without storing or sending anything.

        The `last` that it follows is looked for among the reviews whose key has this prefix.
        """
        earlier = [await self.load(name) for name in brief.follows if name != LAST]
        last = LastReview(self.history, self.settings_file, key_prefix) if LAST in brief.follows else None
        return await prepare(brief, self._runtime.pool, earlier, self.now(), last)

    def preflight(self, prepared: Prepared) -> Preflight:
        """What to show before the start. Refuses a panel that lacks a key or a program, as `start` does."""
        return preflight(self._runtime.pool, prepared)

    async def start(
        self, brief: Brief | Prepared, *, key: str | None = None, asked_at: float | None = None
    ) -> str:
        """Start a discussion in this process, and return its id.

        With a `key` that was used before, nothing starts and that discussion's id is returned. Starts that
        share an `asked_at` count as one act, and earn one probe of an open breaker between them.
        """
        prepared = await self.prepare(brief) if isinstance(brief, Brief) else brief
        require_providers(self._runtime.pool, prepared.setup.seats)
        name = await self._dispatch.start(prepared, key, asked_at or self.now())
        return name or await self.history.with_key(key or "") or ""

    async def wait(self, discussion: str) -> Discussion:
        """The discussion once it has stopped running, here or in another process."""
        if run := self._dispatch.run_of(discussion):
            return await asyncio.shield(run)
        async for update in self.follow(discussion, text=False):
            if update.discussion.state != "running":
                break
        return update.discussion

    async def load(self, discussion: str) -> Discussion:
        """The discussion as it stands."""
        return await self.history.load(discussion)

    def follow(self, discussion: str, *, text: bool = True) -> AsyncIterator[Update]:
        """An update at once and after each change, until you stop. With `text`, also as answers stream in."""
        return follow(self._store, self._dispatch, self._runtime.pool, discussion, text)

    async def send(self, discussion: str, command: Command) -> None:
        """It returns once the command has taken effect, and raises `Refused` if it cannot.

        If no process drives the discussion, this one takes it over. `wait` gives the outcome.
        """
        (refusal,) = await self.send_all([(discussion, command)])
        if refusal:
            raise Refused(refusal)

    async def send_all(
        self, commands: Sequence[tuple[str, Command]], *, asked_at: float | None = None
    ) -> list[str | None]:
        """Many commands as one act, behind one probe. Returns why each was refused, or None."""
        return await self._dispatch.send(
            [(name, self._storable(command)) for name, command in commands], asked_at
        )

    async def interrupt(self, discussion: str) -> None:
        """Stop driving it here. It can be resumed."""
        await self._dispatch.interrupt([discussion])

    @property
    def driving(self) -> list[str]:
        """The discussions that this process runs now."""
        return list(self._dispatch.drivers)

    async def breakers(self) -> list[BreakerView]:
        """Every breaker that has ever left `closed`, as it stands now for the last process that used it."""
        now = self.now()
        return [
            view
            if (state := view.state_at(now)) == view.state
            else BreakerView(view.scope, state, None, None if state == "closed" else view.fault)
            for view in await self._store.breakers.all()
        ]

    @property
    def settings(self) -> Settings:
        return self._runtime.pool.settings

    @property
    def settings_file(self) -> str:
        """This is the file that was named, or "" for the usual one."""
        return self._runtime.pool.own_file

    def reload_settings(self) -> Settings:
        """If the file has a mistake, the settings in use stay."""
        return self._runtime.reload_settings(self._runtime.pool.own_file)

    @property
    def redactor(self) -> Redactor:
        return self._runtime.pool.redactor

    def now(self) -> float:
        return self._runtime.clock.now()

    def _storable(self, command: Command) -> Command:
        """Commands pass through the store, so what a person typed is checked and masked first."""
        what, limit = (
            ("answer", ANSWER_BYTES) if isinstance(command, AnswerByHand) else ("text", QUESTION_BYTES)
        )
        typed = {name: value for name, value in asdict(command).items() if isinstance(value, str)}
        for name, text in typed.items():
            typed[name] = cleaned(within(text, what, limit), self.redactor)
        return replace(command, **typed)
