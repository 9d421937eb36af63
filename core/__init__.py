"""allheard for your own programs: ask a panel, follow it, and recover its failed questions.

    async with connect() as engine:
        discussion = await engine.ask("Move the job queue to Postgres?")
        print(verdict_line(verdict_of(discussion)))

The names in `__all__` are the public API. Each is imported on first use, so that a command pays only for
what it needs.
"""

from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allheard.core.discussion import commands as commands
    from allheard.core.discussion import events as events
    from allheard.core.discussion.inbox import FailedQuestion as FailedQuestion
    from allheard.core.discussion.inbox import inbox_of as inbox_of
    from allheard.core.discussion.outcome import Verdict as Verdict
    from allheard.core.discussion.standings import findings_of as findings_of
    from allheard.core.discussion.state import Discussion as Discussion
    from allheard.core.discussion.verdict import verdict_of as verdict_of
    from allheard.core.discussion.wording import verdict_line as verdict_line
    from allheard.core.engine.api import Engine as Engine
    from allheard.core.engine.api import connect as connect
    from allheard.core.engine.follow import Update as Update
    from allheard.core.engine.start.brief import Brief as Brief
    from allheard.core.errors import AllheardError as AllheardError
    from allheard.core.errors import InputError as InputError
    from allheard.core.errors import Refused as Refused
    from allheard.core.evidence.documents import NothingToRead as NothingToRead
    from allheard.core.findings.finding import Finding as Finding
    from allheard.core.providers.base import Request as Request
    from allheard.core.recovery.faults import Fault as Fault
    from allheard.core.recovery.faults import FaultError as FaultError
    from allheard.core.reports.render import render as render
    from allheard.core.result.as_json import as_json as as_json
    from allheard.core.result.proposal import recommendation as recommendation
    from allheard.core.result.result import Result as Result

_MODULES = {
    "discussion.inbox": ("FailedQuestion", "inbox_of"),
    "discussion.outcome": ("Verdict",),
    "discussion.standings": ("findings_of",),
    "discussion.state": ("Discussion",),
    "discussion.verdict": ("verdict_of",),
    "discussion.wording": ("verdict_line",),
    "engine.api": ("Engine", "connect"),
    "engine.start.brief": ("Brief",),
    "engine.follow": ("Update",),
    "errors": ("AllheardError", "InputError", "Refused"),
    "evidence.documents": ("NothingToRead",),
    "findings.finding": ("Finding",),
    "providers.base": ("Request",),
    "recovery.faults": ("Fault", "FaultError"),
    "reports.render": ("render",),
    "result.as_json": ("as_json",),
    "result.proposal": ("recommendation",),
    "result.result": ("Result",),
}

if not TYPE_CHECKING:  # so that a misspelt name is still a type error
    __all__ = sorted(["commands", "events", *chain(*_MODULES.values())])

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        if name in ("commands", "events"):
            return import_module(f"{__name__}.discussion.{name}")
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
