"""A practice run: scripted experts, the real engine, and a store that is thrown away."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

from allheard.core.drill.experts import PROVIDERS, ScriptedExperts, script
from allheard.core.engine.api import Engine, connect
from allheard.core.engine.start.brief import Brief

TITLE = "Drill (scripted experts): move the job queue to Postgres?"
RETRY_SECONDS = 4
"""It is longer than usual, so that the countdown can be seen."""


@asynccontextmanager
async def drill(*, attended: bool, review: bool = False) -> AsyncIterator[tuple[Engine, str]]:
    """Its engine, and the id of its discussion, which is already running. Unattended, nothing is paced."""
    experts = ScriptedExperts(paced=attended)
    settings = files(__package__).joinpath("settings.toml").read_text("utf-8")
    settings += f"\n[recovery.network]\nwaits = [{RETRY_SECONDS if attended else 0}]\n"
    with tempfile.TemporaryDirectory(prefix="allheard-drill-") as folder:
        Path(folder, "config.toml").write_text(settings, "utf-8")
        providers = dict.fromkeys(PROVIDERS, experts.answer)
        async with connect(folder, providers=providers, attended=attended) as engine:
            question = Brief(experts.question, title=TITLE, origin="drill")
            yield engine, await (start_review(engine) if review else engine.start(question))


async def start_review(engine: Engine) -> str:
    """The drill's second part is a short review, in which a lone blocker is confirmed and another refuted."""
    review = script("review.toml")
    brief = Brief(review["change"], "review", panel="review", title=review["title"], origin="drill")
    return await engine.start(brief)
