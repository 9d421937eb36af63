import pytest

from allheard.core import Brief, commands
from tests.support.model_server import Hold, case, vote
from tests.support.panels import until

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
    last_vote = Hold(vote("CONCERN", "Payloads hold tokens."))
    server.script("security", last_vote, case("openai-insufficient-quota"))
    files = ["load.txt", "incidents.txt"]
    name = await engine.start(
        Brief("Move the job queue to Postgres?", rounds=2, files=files, folder=tmp_path)
    )
    # Once the proposal cannot pass, the next round would start without the coder's retry.
    await until(engine, name, lambda now: "1.coder" in now.tasks and now.task("1.coder").answer)
    last_vote.release()
    discussion = await engine.wait(name)
    await engine.send(discussion.id, commands.Decide("reject", "Not before the load test."))
    return await engine.load(discussion.id)
