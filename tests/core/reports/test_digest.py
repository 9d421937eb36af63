import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core.reports import digest
from tests.support.model_server import vote


async def test_the_digest_of_a_contested_discussion(contested):
    assert [(each.text, each.raised_by, each.standing) for each in digest.findings(contested)] == [
        ("Vacuum will not keep up [S2].", "reviewer in round 2", "still stands"),
        ("Add a load test.", "tester (stand-in work/spare) in rounds 1 and 2", "still stands"),
        ("Payloads hold tokens.", "security in round 1", "not heard since"),
        ("There is no way back [S1][S2].", "coder and reviewer in round 1", "not raised again"),
    ]
    before, after = digest.vote_changes(contested)[0]
    assert (before.position, after.position, after.reason) == (
        "CONCERN",
        "SUPPORT",
        "The week of overlap settles it.",
    )
    assert [voice.expert for voice in digest.minority(contested)] == ["coder"]
    assert [source.number for source in digest.conflict(contested).sources_against] == [2]

    removed, added, *_ = (line for line in digest.proposal_diff(contested, 2) if line.kind != "same")
    assert (removed.kind, added.kind) == ("removed", "added")
    assert [added.text[start:end].strip() for start, end in added.changed] == [", and keep Redis for a week"]
    assert digest.proposal_diff(contested, 1) == digest.proposal_diff(contested, 3) == []

    failed, answered = digest.attempt_history(contested, contested.task("1.coder"))
    assert [step.name for step in failed.steps] == [
        "logged",
        "health check",
        "table",
        "verified",
        "escalated",
    ]
    assert failed.steps[3].text == "Yes: attempt 2 gave a whole answer."
    assert (answered.how, answered.steps) == ("immediate retry 1", ())
    (stuck,) = digest.attempt_history(contested, contested.task("2.security"))
    assert stuck.steps[4].text == "Yes: it waits in the inbox."

    spans = [span for span in digest.timeline(contested) if span.kind not in ("wait", "queued")]
    assert [span.kind for span in spans if span.task == "1.coder"] == ["failed", "answered"]
    assert [span.label for span in spans[-2:]] == ["verdict", "decision"]


async def test_findings_that_differ_in_one_sign_stay_apart(engine, server):
    server.script("coder", vote("CONCERN", "Needs a limit of > 5."))
    server.script("reviewer", vote("CONCERN", "Needs a limit of < 5."))
    server.script("security", "## Risks\n\nThe token is logged. Mask it\n\n[POSITION: CONCERN]")

    found = digest.findings(await engine.ask("Move it?", rounds=1))

    assert [each.text[-13:] for each in found] == ["limit of > 5.", "limit of < 5.", "ged. Mask it."]
    assert digest.merged_findings(found) == []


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
    assert digest.recommendation(await engine.ask("Which queue?")) == "Use Postgres."


texts = st.lists(st.sampled_from(["", "a", "b", "c", "d e", "d f", "g", "h"]), max_size=20).map("\n".join)


@given(texts, texts)
def test_a_diff_gives_back_both_versions(old, new):
    lines = digest.text_diff(old, new, context=None)
    for text, other_side in ((old, "added"), (new, "removed")):
        assert "\n".join(line.text for line in lines if line.kind != other_side) == (
            text if old != new else ""
        )


def test_a_small_edit_in_a_long_text_is_a_small_diff():
    old = [f"line {number}" for number in range(5000)]
    new = ["first", *old[:2000], *old[2001:], "last"]
    lines = digest.text_diff("\n".join(old), "\n".join(new), context=0)
    assert [line.text for line in lines] == [
        "first",
        "2,000 unchanged lines",
        "line 2000",
        "2,999 unchanged lines",
        "last",
    ]
