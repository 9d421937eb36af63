import pytest

from allheard.core import as_json
from allheard.core.reports.render import render
from tests.support.web_server import WebServer


@pytest.fixture
def site():
    with WebServer() as server:
        yield server


@pytest.fixture
def told(home):
    """Checks that a code reached the log and the full report. Returns its lines under Limitations."""

    def check(discussion, code):
        assert code in (home / "recovery.log").read_text()
        assert code in render(discussion, "md", full=True).partition("## Error Log")[2]
        return [each["message"] for each in as_json(discussion)["limitations"] if each["code"] == code]

    return check
