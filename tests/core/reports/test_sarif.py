"""SARIF, checked against its schema where that is at hand."""

import json

import pytest

from allheard.core import render
from tests.support.model_server import vote
from tests.support.paths import SHARED
from tests.support.reviews import DIFF, SEATS, answer, contested_panel
from tests.support.virtual import World, fail, settings_for, virtual

SCHEMA = SHARED / "reviews" / "sarif-schema-2.1.0.json"


def run_of(discussion):
    log = json.loads(render(discussion, "sarif"))
    if SCHEMA.exists():
        jsonschema = pytest.importorskip("jsonschema")
        jsonschema.validate(log, json.loads(SCHEMA.read_text(encoding="utf-8")))
    return log["runs"][0]


def places(run):
    found = [(each["level"], each["locations"][0]["physicalLocation"]) for each in run["results"]]
    return [(level, at["artifactLocation"]["uri"], at["region"]["startLine"]) for level, at in found]


@virtual
async def test_open_findings_are_results_at_lines_of_the_new_file():
    run = run_of(await contested_panel().ask(DIFF, mode="review"))

    assert places(run) == [
        ("error", "src/pay.py", 6),
        ("warning", "src/pay.py", 8),
        ("warning", "src/pay.py", 3),
        ("note", "src/pay.py", 1),
    ]
    assert "not located" in run["results"][3]["message"]["text"]
    assert "docs/pay.md:3" in run["results"][3]["message"]["text"]
    assert [each["standing"] for each in run["properties"]["closed"]] == ["refuted"]
    assert run["invocations"][0]["executionSuccessful"]


@virtual
async def test_an_incomplete_review_is_not_a_clean_one():
    world = World(settings_for(SEATS))
    assert run_of(await world.ask(DIFF, mode="review"))["results"] == []

    world = World(settings_for(SEATS))
    for name in SEATS[1:]:
        world.script(name, fail("auth"))
    run = run_of(await world.ask(DIFF, mode="review"))

    assert places(run) == [("error", "src/pay.py", 1)]
    assert run["results"][0]["message"]["text"].startswith("Incomplete")
    assert not run["invocations"][0]["executionSuccessful"]


@virtual
async def test_odd_paths_prose_and_questions_give_valid_files():
    world = World(settings_for(SEATS))
    world.script("coder", answer("SUPPORT", "major] my pay.py:6-5 - Odd.", "minor] my pay.py:0 - Nowhere."))
    run = run_of(await world.ask(DIFF.replace("src/pay", "my pay"), mode="review"))
    assert places(run) == [("warning", "my%20pay.py", 6), ("note", "my%20pay.py", 1)]

    for options in ({"mode": "review"}, {"rounds": 1}):
        world = World(settings_for(SEATS))
        world.script("tester", vote("SUPPORT_WITH_CONDITIONS", "Add a test."))
        (only,) = run_of(await world.ask("Move it?", **options))["results"]
        assert (only["level"], only["locations"]) == ("warning", [])
