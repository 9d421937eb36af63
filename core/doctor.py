"""The doctor checks the settings, the store and the disk, and makes a real call to each model."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from allheard.core.background import start_soon
from allheard.core.discussion.setup import HUMAN, Expert
from allheard.core.discussion.wording import shared_model_note
from allheard.core.effort import Effort
from allheard.core.engine.pool import Pool
from allheard.core.errors import AllheardError, InputError
from allheard.core.home import Home
from allheard.core.limits import MB
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.providers.traits import traits_of
from allheard.core.recovery.catalog import explain
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import RULES
from allheard.core.recovery.usage import Usage
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import expert_named, panel_names, seats_for, stand_in_for
from allheard.core.settings.schema import Settings
from allheard.core.settings.types import rules_for
from allheard.core.store.store import Store
from allheard.core.text import count, one_line, size

LEAST_FREE_BYTES = 100 * MB
LONGEST_CALL = 120.0
_BILLING = {
    "metered": "billed by use",
    "subscription": "on a subscription",
    "free": "free",
    "unknown": "its cost is unknown, so the budget cannot count it",
}


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str
    next_step: str = ""


async def examine(home: Home) -> list[Check]:
    try:
        settings = load_settings(home)
        for name in settings.types:
            rules_for(settings, name)
    except InputError as error:
        broken = Check("settings", False, str(error), "Correct the file, so that the experts can be checked.")
        return [broken, await _store(home), _disk(home)]
    read = str(home.config) if home.config.exists() else f"There is no {home.config} yet."
    store, experts = await asyncio.gather(_store(home), try_experts(settings, settings.experts))
    return [Check("settings", True, read), store, _disk(home), *_panels(settings), *experts]


async def _store(home: Home) -> Check:
    try:
        store = await Store.open(home)
        try:
            await store.examine()
        finally:
            await store.close()
    except AllheardError as error:
        return Check("store", False, str(error))
    if not all(os.access(path, os.W_OK) for path in (home.data, home.database)):
        return Check("store", False, f"{home.database} cannot be written.", "Correct its permissions.")
    if store.notices:
        return Check("store", False, " ".join(store.notices), "Run `allheard doctor` again to confirm.")
    return Check("store", True, f"{home.database} is sound.")


def _disk(home: Home) -> Check:
    folder = next(path for path in (home.data, *home.data.parents) if os.path.exists(path))
    free = shutil.disk_usage(folder).free
    if free < LEAST_FREE_BYTES:
        return Check("disk", False, f"Only {size(free)} are free in {folder}.", "Free some space.")
    return Check("disk", True, f"{free / 1024**3:.1f} GB free")


def _panels(settings: Settings) -> list[Check]:
    if not (names := panel_names(settings)):
        return [Check("panel", False, "No panel is set up.", "Run `allheard init`.")]
    checks = []
    for name in names:
        try:
            _, *voters = seats_for(settings, name, ())
        except InputError as error:
            checks.append(Check(f"panel {name}", False, str(error)))
        else:
            note = shared_model_note([seat.expert.model for seat in voters])
            checks.append(
                Check(f"panel {name}", True, f"A lead and {count(len(voters), 'voter')}. {note}".strip())
            )
    return checks


def effort_remark(settings: Settings, model: str, effort: Effort | None) -> str:
    """It says why this effort will not work as set, without a call. It is empty where it will."""
    if effort is None:
        return ""
    name = model.partition("/")[2]
    if (traits := traits_of(name)).efforts:
        return "" if effort in traits.efforts else f"{model} has no effort {effort}, and gets its nearest."
    with suppress(FaultError):
        if model != HUMAN and Pool(settings, {}).route(model).provider.reasons(name):
            return ""
    if traits.maker or model == HUMAN:
        return f"{model} takes no effort, so {effort} has no effect."
    return f"{model} is not known to take an effort, so {effort} may have no effect."


async def try_experts(settings: Settings, names: Iterable[str]) -> list[Check]:
    """Each of these experts, and each model that stands in for one, gets a small real call."""
    calls = _Calls(settings)

    async def expert_checks(name: str) -> list[Check]:
        try:
            expert = expert_named(settings, name)
            models = [model for model in settings.experts[name].fallback if "/" in model]
            stand_ins = [stand_in_for(settings, expert, model) for model in models]
        except InputError as error:
            return [Check(name, False, str(error))]
        checks = (calls.check(f"{name} stand-in", stand_in) for stand_in in stand_ins)
        return await asyncio.gather(calls.check(name, expert), *checks)

    try:
        return [check for checks in await asyncio.gather(*map(expert_checks, names)) for check in checks]
    finally:
        await calls.close()


class _Calls:
    """One real call for each model, however many experts have it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pool = Pool(settings, {})
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._results: dict[tuple[str, float | None, Effort | None], asyncio.Task[Check]] = {}

    async def check(self, name: str, expert: Expert) -> Check:
        if expert.model == HUMAN:
            return Check(name, True, "A person answers for this seat.")
        if (call := (expert.model, expert.temperature, expert.effort)) not in self._results:
            self._results[call] = start_soon(self._examine(*call))
        return replace(await self._results[call], name=name)

    async def close(self) -> None:
        await asyncio.gather(*self._results.values(), return_exceptions=True)
        await self._pool.close()

    async def _examine(self, model: str, temperature: float | None, effort: Effort | None) -> Check:
        name, provider, _ = route = self._pool.route(model)
        turns = self._turns.setdefault(name, asyncio.Semaphore(route.max_parallel))
        request = Request(
            model.partition("/")[2], "Be brief.", "Reply with the word OK.", "plain", temperature, effort
        )
        async with turns:
            began = time.monotonic()
            outcome = await self._call(provider, request)
            for _ in range(RULES["bad_output"].retries):  # A discussion would ask again too.
                if isinstance(outcome, Fault) and outcome.kind == "bad_output":
                    outcome = await self._call(provider, request)
        if isinstance(outcome, Usage):
            billing = _BILLING[route.priced(request.model, outcome).billing]
            return Check(model, True, f"{model} answered in {time.monotonic() - began:.1f} s; {billing}.")
        fault = self._settings.recovery.settle(outcome, time.time())
        fault = replace(fault, detail=self._pool.redactor.error(fault.detail))
        told = explain(fault, model)
        said = one_line(fault.detail, 300)
        repeated = said[:100].rstrip(".") in told.sentence
        return Check(model, False, told.sentence if repeated else f"{told.sentence} ({said})", told.next_step)

    async def _call(self, provider: Provider, request: Request) -> Usage | Fault:
        stream = Stream(time.time)
        patience = min(self._settings.limits.response, LONGEST_CALL)
        try:
            async with asyncio.timeout(patience):
                await provider.answer(request, stream)
        except TimeoutError:
            return Fault("timeout", f"No whole answer within {patience:g} s")
        except FaultError as error:
            return error.fault
        if not stream.text.strip():
            return Fault("bad_output", "The answer is empty")
        return stream.usage or Usage()
