"""What each seat and model finds, from real reviews."""

import re

from allheard.core import Brief, commands, connect
from allheard.core.reports.metrics import collect
from allheard.tui.dashboard.app import Dashboard
from tests.support.command import allheard
from tests.support.screens import until_shown

TWICE = "[FINDING: blocker] The retry charges the customer twice.\n"
RACE = "[FINDING: blocker] Two workers can take one job from the queue.\n"
TYPO = "[FINDING: minor] A log message misspells its receiver.\n"
SLOW = "[FINDING: major] Each lookup scans the whole invoice table.\n"
MODELS = ("coder=own/big", "security=own/small", "tester=own/small", "reviewer=own/other")


def experts(votes, opinions):
    """`votes` has the findings by words of the role's prompt, and `opinions` a check's answer by title."""

    async def answer(request):
        asked = re.findall(rf"(?s)\b(F\d+)\b(?:(?!F\d).)*?({'|'.join(opinions)})", request.prompt)
        if asked:
            ending = "\n[POSITION: SUPPORT]" * (not votes)
            return (
                "\n".join(f"[{name}: {opinions[words]}] - I looked." for name, words in dict(asked).items())
                + ending
            )
        found = "".join(text for word, text in votes.items() if word in request.system)
        return f"{found}\n[POSITION: {'OBJECTION' if 'blocker' in found else 'SUPPORT'}] - See above."

    return {"own": answer}


async def counted(engine):
    metrics = await collect(engine.history.outlines(), since=0, now=engine.now())
    rows = (*metrics.findings_by_expert, *metrics.findings_by_model)
    return {row.name: [int(cell) for cell in row.cells[:-1]] for row in rows}


async def test_findings_count_for_those_who_raised_them():
    votes = {"programmer": TWICE + TYPO, "security engineer": RACE + SLOW, "test engineer": SLOW}
    opinions = {"twice": "blocker", "workers": "wrong"}
    async with connect(providers=experts(votes, opinions)) as engine:
        review = await engine.wait(await engine.start(Brief("Pay.", mode="review", models=MODELS)))
        typo = next(each for each in review.findings.values() if "misspells" in each.best.title)
        await engine.send(review.id, commands.Dismiss(typo.id))
        await engine.ask("No review?", models=MODELS)

        # reviews, raised, alone, alone and held, refuted, dismissed
        assert await counted(engine) == {
            "coder": [1, 2, 2, 1, 0, 1],
            "security": [1, 2, 1, 0, 1, 0],
            "tester": [1, 1, 0, 0, 0, 0],
            "reviewer": [1, 0, 0, 0, 0, 0],
            "own/big": [1, 2, 2, 1, 0, 1],
            "own/small": [1, 2, 2, 1, 1, 0],
            "own/other": [1, 0, 0, 0, 0, 0],
        }
        before = await counted(engine)
        votes.clear()
        opinions["twice"] = "fixed"
        again = await engine.wait(
            await engine.start(Brief("Paid.", mode="review", models=MODELS, follows=[review.id]))
        )
        assert "fixed" in [each.since for each in again.findings.values()]
        assert await counted(engine) == {name: [2, *row[1:]] for name, row in before.items()}

        async with Dashboard(engine).run_test() as pilot:
            await pilot.press("M", "f")
            await until_shown(pilot, "Which seats earn", "own/small", "checkers err")
    assert re.search(r"own/big +2 +2 +2 +1 +0 +1 ", allheard("stats").out)
