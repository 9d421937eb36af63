"""Settings for a panel on the loopback server, and waiting for a discussion to reach a state."""

import asyncio
import json

from allheard.core.recovery.policy import RULES

SEATS = ("architect", "coder", "reviewer", "security")
PROPOSAL = "Move the queue to Postgres.\n\nIt is already run and backed up.\n\n[POSITION: PROPOSAL]"


def write_panel(home, server, seats=SEATS, *, experts=None, limits=None, more=""):
    """Each expert has a provider and a model of its own name, so `server.script("coder", ...)` scripts it.

    `experts` adds settings to a seat, or an unseated expert. Retries wait a millisecond, and the final pass
    does not wait for a breaker. `more` is appended as it is.
    """
    experts = {name: {} for name in seats} | (experts or {})
    tables = {f"experts.{name}": {"model": f"{name}/{name}", **fields} for name, fields in experts.items()}
    tables["panels.default"] = {"experts": list(seats)}
    tables["limits"] = {"max_wait": 5, **(limits or {})}
    tables |= {f"recovery.{row}": {"waits": [0.001]} for row in RULES if f"[recovery.{row}]" not in more}
    text = "".join(server.toml(name) for name in ("work", *experts))
    for table, fields in tables.items():
        text += f"\n[{table}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
    (home / "config.toml").write_text(f"{text}\n{more}\n")
    if seats[0] not in server._scripts:
        server.script(
            seats[0], lambda call: PROPOSAL if "You lead the panel" in call.prompt else server.default
        )


async def until(engine, name, condition, timeout=20):
    """The discussion, as soon as `condition(discussion)` holds."""
    async with asyncio.timeout(timeout):
        async for update in engine.follow(name, text=False):
            if condition(update.discussion):
                break
    return update.discussion
