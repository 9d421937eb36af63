from contextlib import asynccontextmanager

import pytest

from allheard.tui.dashboard.app import Dashboard
from tests.support.model_server import case, vote
from tests.support.screens import until_shown


@pytest.fixture
def opened():
    """`async with opened(engine, id) as pilot` is the dashboard on that discussion."""

    @asynccontextmanager
    async def open_(engine, name, size=(120, 36), preflight=None):
        app = Dashboard(engine, discussion=name, preflight=preflight)
        async with app.run_test(size=size, notifications=True) as pilot:
            await until_shown(pilot, "Breakers", "Failed questions", "Positions")
            yield pilot

    return open_


@pytest.fixture
async def failed(engine, server):
    """The id of a finished discussion whose verdict waits for security. Asked again, security supports."""
    server.script("security", case("openai-insufficient-quota"), vote())
    return (await engine.ask("Move the job queue to Postgres?")).id
