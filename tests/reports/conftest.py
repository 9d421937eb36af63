import pytest

from allheard.core import commands
from tests.support.model_server import case, vote

FIRST = """\
# Job queue

Move the queue to Postgres, using `SKIP LOCKED` [S1].

## Why

- It is already run and backed up.
- Jobs and data commit together.

[POSITION: PROPOSAL]"""
SECOND = """\
# Job queue

Move the queue to Postgres, using `SKIP LOCKED`, and keep Redis for a week [S1].

## Why

- It is already run and backed up.
- Jobs and data commit together.

```sql
SELECT id FROM jobs WHERE state = 'new' FOR UPDATE SKIP LOCKED LIMIT 10;
```

[POSITION: PROPOSAL] - Keeps Redis for a week as a way back"""


@pytest.fixture
async def contested(engine, server, panel, tmp_path):
    """Two rounds that end without agreement: a retry, a stand-in, a changed vote and an open question."""
    seats = ("architect", "coder", "reviewer", "tester", "security")
    panel(seats, experts={"tester": {"fallback": ["work/spare"]}})
    engine.reload_settings()
    for name in ("load.txt", "incidents.txt"):
        (tmp_path / name).write_text(f"What {name} says.")
    server.script("architect", FIRST, SECOND)
    server.script(
        "coder",
        case("openai-server-error"),
        vote("CONCERN", "There is no way back [S1]."),
        vote("SUPPORT", "The week of overlap settles it."),
    )
    server.script(
        "reviewer",
        vote("CONCERN", "there is no way back [S2]"),
        vote("OBJECTION", "Vacuum will not keep up [S2]."),
    )
    server.script("tester", case("openai-unknown-model"))
    server.script(
        "spare", vote("SUPPORT_WITH_CONDITIONS", "Add a load test."), vote("CONCERN", "Add a load test.")
    )
    server.script("security", vote("CONCERN", "Payloads hold tokens."), case("openai-insufficient-quota"))
    discussion = await engine.ask(
        "Move the job queue to Postgres?", rounds=2, files=["load.txt", "incidents.txt"], folder=tmp_path
    )
    await engine.send(discussion.id, commands.Decide("reject", "Not before the load test."))
    return await engine.load(discussion.id)
