"""allheard for your own programs: ask a panel, follow it, and recover its failed questions.

    async with connect() as engine:
        discussion = await engine.ask("Move the job queue to Postgres?")
        print(verdict_line(verdict_of(discussion)))

The names in `__all__` are the public API. Each is imported on first use, so that a command pays only for
what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allheard.core.discussion import commands, events
    from allheard.core.discussion.inbox import FailedQuestion, inbox_of
    from allheard.core.discussion.outcome import Verdict
    from allheard.core.discussion.standings import findings_of
    from allheard.core.discussion.state import Discussion
    from allheard.core.discussion.verdict import verdict_of
    from allheard.core.discussion.wording import verdict_line
    from allheard.core.engine.api import Engine, connect
    from allheard.core.engine.follow import Update
    from allheard.core.engine.start.brief import Brief
    from allheard.core.errors import AllheardError, InputError, Refused
    from allheard.core.evidence.documents import NothingToRead
    from allheard.core.findings.finding import Finding
    from allheard.core.providers.base import Request
    from allheard.core.recovery.faults import Fault, FaultError
    from allheard.core.reports.render import render
    from allheard.core.result.as_json import as_json
    from allheard.core.result.proposal import recommendation
    from allheard.core.result.result import Result

__all__ = [
    "AllheardError",
    "Brief",
    "Discussion",
    "Engine",
    "FailedQuestion",
    "Fault",
    "FaultError",
    "Finding",
    "InputError",
    "NothingToRead",
    "Refused",
    "Request",
    "Result",
    "Update",
    "Verdict",
    "as_json",
    "commands",
    "connect",
    "events",
    "findings_of",
    "inbox_of",
    "recommendation",
    "render",
    "verdict_line",
    "verdict_of",
]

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

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        if name in ("commands", "events"):
            return import_module(f"{__name__}.discussion.{name}")
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
