"""Running the dashboard in this terminal."""

from typing import Any

from allheard.core.engine.api import Engine
from allheard.core.engine.preflight import Preflight
from allheard.tui.app import Dashboard


async def run_dashboard(
    engine: Engine, *, discussion: str | None = None, preflight: Preflight | None = None, agenda: Any = None
) -> None:
    await Dashboard(engine, discussion=discussion, preflight=preflight, agenda=agenda).run_async()
