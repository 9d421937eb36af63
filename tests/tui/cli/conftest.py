import pytest

from tests.support.command import allheard
from tests.support.model_server import case, vote


@pytest.fixture
def stuck(panel, server):
    """The id of a discussion that cannot pass without security, who would answer if asked again."""
    server.script("security", case("openai-insufficient-quota"), vote())
    result = allheard("ask", "Move the job queue to Postgres?", "--json")
    assert result.code == 4
    return result.json["id"]
