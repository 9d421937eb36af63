import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core import Refused, as_json, commands, render
from allheard.core.result.attempts import attempt_history
from allheard.core.result.points import merged_points
from allheard.core.result.proposal import recommendation
from allheard.core.result.result import Result
from allheard.core.result.stand_ins import stand_ins
from allheard.core.result.timeline import timeline
from allheard.core.result.versions import proposal_diff, text_diff
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL
from tests.support.web_server import Page, WebServer


async def test_the_result_of_a_contested_discussion(contested):
    assert [(each.text, each.raised_by, each.standing) for each in Result(contested).points] == [
        ("Vacuum will not keep up [S2].", "reviewer in round 2", "still stands"),
        ("Add a load test.", "tester (stand-in work/spare) in rounds 1 and 2", "still stands"),
        ("There is no way back [S1][S2].", "coder and reviewer in round 1", "may still stand"),
        ("Payloads hold tokens.", "security in round 1", "not heard since"),
    ]
    before, after = Result(contested).votes.changes[0]
    assert (before.position, after.position, after.reason) == (
        "CONCERN",
        "SUPPORT",
        "The week of overlap settles it.",
    )
    assert [voice.expert for voice in Result(contested).votes.minority] == ["coder"]
    assert [source.number for source in Result(contested).votes.conflict.sources_against] == [2]

    removed, added, *_ = (line for line in proposal_diff(contested, 2) if line.kind != "same")
    assert (removed.kind, added.kind) == ("removed", "added")
    assert [added.text[start:end].strip() for start, end in added.changed] == [", and keep Redis for a week"]
    assert proposal_diff(contested, 1) == proposal_diff(contested, 3) == []

    failed, answered = attempt_history(contested, contested.task("1.coder"))
    assert [step.name for step in failed.steps] == [
        "logged",
        "health check",
        "table",
        "verified",
        "escalated",
    ]
    assert failed.steps[3].text == "Yes: attempt 2 gave a whole answer."
    assert (answered.how, answered.steps) == ("immediate retry 1", ())
    (stuck,) = attempt_history(contested, contested.task("2.security"))
    assert stuck.steps[4].text == "Yes: it waits in the inbox."

    spans = [span for span in timeline(contested) if span.kind not in ("wait", "queued")]
    assert [span.kind for span in spans if span.task == "1.coder"] == ["failed", "answered"]
    assert [span.label for span in spans[-2:]] == ["verdict", "decision"]


async def test_findings_that_differ_in_one_sign_stay_apart(engine, server):
    server.script("coder", vote("CONCERN", "Needs a limit of > 5."))
    server.script("reviewer", vote("CONCERN", "Needs a limit of < 5."))
    server.script("security", "## Risks\n\nThe token is logged. Mask it\n\n[POSITION: CONCERN]")

    found = Result(await engine.ask("Move it?", rounds=1)).points

    assert [each.text[-13:] for each in found] == ["limit of > 5.", "limit of < 5.", "ged. Mask it."]
    assert merged_points(found) == []


@pytest.mark.parametrize(
    "opening",
    [
        "Use Postgres.",
        "# Proposal\n\n```\ncode\n```\n**Recommendation**\nUse Postgres.",
        "## Recommendation: Use Postgres",
        "Sure! Here is my proposal for the queue.\n\nUse Postgres.",
    ],
)
async def test_the_recommendation_is_the_first_thing_that_the_lead_says(engine, server, opening):
    server.script("architect", f"{opening}\n\nIt is already there.\n\n[POSITION: PROPOSAL]")
    assert recommendation(await engine.ask("Which queue?")) == "Use Postgres."


@pytest.mark.parametrize(
    ("later", "standing"),
    [
        (vote("SUPPORT_WITH_CONDITIONS", "My condition still applies."), "still stands"),
        (vote("SUPPORT", "Fine.", "The earlier condition on the index remains."), "still stands"),
        (vote("SUPPORT_WITH_CONDITIONS", "I see no index yet."), "may still stand"),
        (vote("SUPPORT", "No concern remains."), "not raised again"),
        (vote("SUPPORT", "My condition no longer applies."), "not raised again"),
    ],
)
async def test_an_earlier_condition_goes_only_when_its_voter_lets_it_go(engine, server, later, standing):
    server.script("coder", vote("SUPPORT_WITH_CONDITIONS", "Add an index."), later)
    server.script("reviewer", vote("CONCERN", "No way back."), vote())

    result = Result(await engine.ask("Move it?"))

    assert {each.text: each.standing for each in result.points}["Add an index."] == standing
    shown = [item.text for section in result.sections for item in section.items]
    assert ("Add an index." in shown) == (standing != "not raised again")


async def test_everyone_who_gave_the_dissenting_reason_is_credited(engine, server):
    for name in ("coder", "security"):
        server.script(name, vote("OBJECTION", "It loses jobs."))

    discussion = await engine.ask("Move it?", rounds=1)

    sections = {each.key: [*map(str, each.items)] for each in Result(discussion).sections}
    assert sections["dissent"] == ["Objection from coder and security in round 1: It loses jobs."]
    assert "points" not in sections
    (finding,) = as_json(discussion)["findings"]
    assert (finding["id"], finding["standing"], finding["path"]) == ("F1", "agreed", None)
    assert [each["expert"] for each in finding["reports"]] == ["coder", "security"]


async def test_a_list_tells_of_the_users_decision_and_of_stand_ins(engine, contested):
    (summary,) = await engine.history.summaries()
    assert summary.word == "You rejected (no consensus), 1 stand-in"
    assert Result(contested).caveats[0] == "Rejected by the user: Not before the load test."


async def test_each_offer_is_what_its_command_would_do(engine, contested):
    result, failed, answered = Result(contested), contested.task("2.security"), contested.task("2.coder")
    on_tasks = ("retry", "manual", "skip", "unskip", "another")

    assert [name for name in on_tasks if not result.offer(name, failed).allowed] == ["unskip"]
    assert all("already answered" in result.offer(name, answered).words for name in on_tasks)
    assert result.offer("skip", failed).words.startswith("The vote stays missing")
    assert result.offer("round").allowed
    for name, command in (("continue", commands.Continue()), ("stop", commands.Stop())):
        with pytest.raises(Refused) as refusal:
            await engine.send(contested.id, command)
        assert result.offer(name) == (False, str(refusal.value))

    for_agents = [each.name for each in stand_ins(contested, failed)]
    for_users = [each.name for each in stand_ins(contested, failed, engine.settings)]
    assert for_agents == ["architect/architect", "coder/coder", "reviewer/reviewer", "tester/tester"]
    assert for_users == [*for_agents, "work/spare", "architect", "coder", "reviewer", "tester"]


async def test_nobody_knows_what_a_missing_page_would_have_changed(engine):
    with WebServer() as site:
        discussion = await engine.ask("Move it?", urls=[site.serve("/gone", Page(status=404))])
    assert "Impact: Unknown: the panel went on without it." in render(discussion, "md")


async def test_a_mark_that_the_lead_wrote_itself_is_no_finding_of_a_check(engine, server):
    server.script("architect", "It is fast [no source supports this].\n\n[POSITION: PROPOSAL]")
    assert Result(await engine.ask("Move it?")).limitations == []


async def test_a_follow_up_gets_sources_by_name_and_says_what_it_follows(engine, server, contested):
    server.script("architect", PROPOSAL)
    later = await engine.ask("And now?", follows=[contested.id], rounds=1)

    assert "for a week (from load.txt)." in later.setup.background
    assert "[S" not in later.setup.background
    assert as_json(later)["follows"] == [contested.id]


texts = st.lists(st.sampled_from(["", "a", "b", "c", "d e", "d f", "g", "h"]), max_size=20).map("\n".join)


@given(texts, texts)
def test_a_diff_gives_back_both_versions(old, new):
    lines = text_diff(old, new, context=None)
    for text, other_side in ((old, "added"), (new, "removed")):
        assert "\n".join(line.text for line in lines if line.kind != other_side) == (
            text if old != new else ""
        )


def test_a_small_edit_in_a_long_text_is_a_small_diff():
    old = [f"line {number}" for number in range(5000)]
    new = ["first", *old[:2000], *old[2001:], "last"]
    lines = text_diff("\n".join(old), "\n".join(new), context=0)
    assert [line.text for line in lines] == [
        "first",
        "2,000 unchanged lines",
        "line 2000",
        "2,999 unchanged lines",
        "last",
    ]
