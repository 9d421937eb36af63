"""Makes docs/images/*.svg from the real dashboard, with scripted answers from a loopback server.

Run it from the repository's root: .venv/bin/python -m scripts.screenshots
"""

import asyncio
import os
import re
import tempfile
import time
from pathlib import Path

from allheard.tui.dashboard.app import Dashboard
from tests.support.model_server import ModelServer, Raw, vote
from tests.support.screens import until_shown
from tests.support.showcase import showcase
from tests.support.showcase_review import showcase_review

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = 120, 28
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"


async def picture(pilot, name, *texts):
    await until_shown(pilot, *texts)
    for field in pilot.app.screen.query("Input, TextArea"):
        field.cursor_blink = False
    await pilot.pause(0.6)
    svg = pilot.app.export_screenshot(title="allheard", simplify=True)
    svg = re.sub(r"\s*@font-face \{.*?\}|\s*<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", FONTS).replace("&#160;", " ")
    svg = svg.replace("</style>", "text { white-space: pre }</style>")
    (IMAGES / f"{name}.svg").write_text(
        svg.replace("<svg ", '<svg xml:space="preserve" ', 1), encoding="utf-8"
    )


async def of_a_discussion(pilot, staged):
    await staged.to_the_second_vote()
    await staged.to_the_failure()
    await picture(pilot, "dashboard", "✗ open", "the▌")
    await pilot.press("e")
    await picture(pilot, "attempts", "The raw error")
    await pilot.press("a")
    await picture(pilot, "another", "already seated")
    await pilot.press("escape", "m")
    await until_shown(pilot, "Answer by hand")
    pilot.app.screen.field.insert("The jobs table holds no secrets, and the workers get a role of their own.")
    await pilot.press("tab", "right")
    await picture(pilot, "manual", "● support")
    await pilot.press("ctrl+s")
    await until_shown(pilot, "↳ by hand")
    await staged.to_the_end()
    await pilot.press("f")
    await picture(pilot, "result", "Approved")
    pilot.app.theme = "light"
    await pilot.press("6")
    await picture(pilot, "diff", "what round 2 changed")
    pilot.app.theme = "dark"
    await pilot.press("escape", "escape")


async def of_home(pilot, staged, server):
    server.script("lead", "Yes, behind a flag at first.\n\n[POSITION: PROPOSAL]")
    server.script("wary", vote("OBJECTION", "Old clients would break."))
    server.script("down", Raw(401, {"error": {"message": "Invalid API key."}}))
    for question, third in (
        ("Drop version 1 of the API in March?", "ollama/wary"),
        ("Sign our container images?", "codex/down"),
        ("Run the tests on every push?", "ollama/small"),
    ):
        staged.now += 900
        await staged.engine.ask(question, models=["ollama/lead", "ollama/small", third], rounds=1)
    await until_shown(pilot, "Run the tests")
    await pilot.press("G")
    await picture(pilot, "home", "Inbox (1)")
    await pilot.press("n", *"Split the billing service out of the monolith?")
    await picture(pilot, "new", "monolith?")


async def of_a_review(home, server):
    async with showcase_review(home, server) as staged:
        await staged.to_the_end()
        async with Dashboard(staged.engine, discussion=staged.id).run_test(size=(130, 32)) as pilot:
            await picture(pilot, "finding", "Who said what")
            await pilot.press("6", "]")
            await picture(pilot, "change", "─ shop/pay.py ─")


async def main(home):
    IMAGES.mkdir(exist_ok=True)
    with ModelServer() as server:
        async with showcase(home, server) as staged:
            app = Dashboard(staged.engine, discussion=staged.id)
            async with app.run_test(size=SIZE) as pilot:
                await of_a_discussion(pilot, staged)
                await of_home(pilot, staged, server)
        (home / "review").mkdir()
        await of_a_review(home / "review", server)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=folder, TZ="UTC")
        time.tzset()
        asyncio.run(main(Path(folder)))
