import pytest
from msgspec.structs import replace

from allheard.core.providers.registry import create


@pytest.fixture
async def connect(server):
    """Makes HTTP providers for the test's server, and closes them."""
    made = []

    def connect(kind="openai", **fields):
        if kind == "responses":
            kind, fields = "openai", {"api": "responses", **fields}
        made.append(create("work", replace(server.settings(kind), **fields)))
        return made[-1]

    yield connect
    for provider in made:
        await provider.close()
