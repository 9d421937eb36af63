"""Importing through the engine, on a real store."""

import json
import re
from random import Random

import pytest

from allheard.core import Brief, Refused, as_json, commands, connect, verdict_of
from allheard.core.importing import import_paths
from allheard.core.limits import TRANSCRIPT_BYTES
from allheard.core.reports.render import render
from allheard.core.result.result import Result
from tests.core.reports.samples import OBJECTION, PROPOSAL, SUPPORT, english, german
from tests.support.model_server import case, vote
from tests.support.paths import SHARED, needs_shared

both_layouts = pytest.mark.parametrize("layout", [english, german])
FAILED = ("Request timed out", "CONCERN")
KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6" * 3


@pytest.fixture
def bring(engine, tmp_path):
    async def imported(text, name="talk.md", into=engine):
        (tmp_path / name).write_bytes(text.encode())
        (result,) = await import_paths(into, [tmp_path / name])
        return result

    return imported


@needs_shared
@pytest.mark.parametrize(
    ("name", "turns", "failed", "claimed", "decision", "completeness"),
    [
        ("../requirements/failed-experts-discussion.md", 12, 4, "consensus", "approved", "partial"),
        ("consensus-on-an-error.md", 2, 1, "consensus", "incomplete", "partial"),
        ("mostly-failed.md", 12, 7, "no consensus", "incomplete", "degraded"),
        ("one-turn.md", 1, 1, "no consensus", "incomplete", "degraded"),
        ("mixed-providers.md", 8, 1, "no consensus", "rejected", "partial"),
        ("german-clean.md", 3, 0, "consensus", "approved", "complete"),
        ("german-all-failed.md", 20, 20, "no consensus", "incomplete", "degraded"),
    ],
)
async def test_public_samples(engine, bring, name, turns, failed, claimed, decision, completeness):
    text = (SHARED / "transcripts" / name).read_text(encoding="utf-8")
    result = await bring("\ufeff" + text.replace("\n", "\r\n"))
    verdict = verdict_of(result.discussion)

    assert (result.turns, result.failed, result.unclear, result.claimed) == (turns, failed, 0, claimed)
    assert (verdict.decision, verdict.completeness) == (decision, completeness)
    assert len(await engine.history.inbox()) == failed
    again = await bring(text)
    assert (again.new, again.discussion.id) == (False, result.discussion.id)


@both_layouts
async def test_a_failure_is_no_vote_whatever_position_the_file_gives_it(engine, server, bring, layout):
    result = await bring(layout([PROPOSAL, SUPPORT, ("Claude CLI error", "SUPPORT")]))

    assert (result.claimed, result.overturned, result.new) == ("consensus", True, True)
    assert result.actual == "Incomplete: 1 of 2 support, needs 2; heard 1 of 2."
    assert (result.discussion.question, result.discussion.started) == ("Which queue?", 1770229800)
    (failed,) = await engine.history.inbox()
    assert (failed.id, failed.escalated) == (f"{result.discussion.id}.1.qa-review", True)
    assert server.calls() == []


@both_layouts
async def test_every_wording_of_a_failure_is_one(bring, layout):
    hint = (
        "\n\n💡 Troubleshooting (local API at http://127.0.0.1:1/v1):\n   • Is it running?\n   • Which port?"
    )
    wordings = {
        "": "bad_output",
        "Response blocked by safety filters": "refused",
        "Unknown error occurred": "unknown",
        "No model loaded in local API.": "config",
        "terminated": "network",
        "write EPIPE": "network",
        "spawn claude ENOENT": "not_installed",
        "[Agent Error: fetch failed]": "network",
        "Gemini API error (429): Resource has been exhausted": "rate_limit",
        f"OpenAI API error (502): {'<p>Bad gateway</p>' * 400}": "server_error",
        "Anthropic API error: 529 Overloaded (529)": "overloaded",
        f"Cannot connect to local API at http://127.0.0.1:1/v1{hint}": "network",
        "⚠️ **Agent konnte nicht antworten**\n\n**Grund:** Kaputt\n\n*Übersprungen.*": "unknown",
    }
    result = await bring(layout(*([(words, "PROPOSAL"), SUPPORT, (words, "CONCERN")] for words in wordings)))

    for turns in zip(*(each.turns[::2] for each in result.discussion.rounds), strict=True):
        assert [turn.fault.kind for turn in turns] == list(wordings.values())


@both_layouts
async def test_real_answers_stay_answers_and_a_guessed_position_is_unclear(bring, layout):
    about_errors = (
        vote("CONCERN", "retry it", "Claude CLI error: that is all it logs.\n\n### Risks"),
        "SUPPORT",
    )
    result = await bring(layout([PROPOSAL, about_errors, ("I would support this, I think.", "SUPPORT")]))

    _, coder, reviewer = result.discussion.rounds[0].turns
    assert (coder.position, reviewer.position, result.failed, result.unclear) == ("CONCERN", None, 0, 1)
    assert reviewer.partial == "I would support this, I think."


@both_layouts
async def test_an_answer_that_quotes_a_transcript_adds_no_vote(bring, layout):
    quotation = layout([PROPOSAL, SUPPORT, SUPPORT])
    result = await bring(
        layout([PROPOSAL, (f"```\n{quotation}\n```\n\n{OBJECTION[0]}", "OBJECTION"), FAILED])
    )
    assert [turn.position for turn in result.discussion.rounds[0].turns] == ["PROPOSAL", "OBJECTION", None]

    assert (await bring(layout([PROPOSAL, (quotation, "SUPPORT"), FAILED]))).discussion is None
    open_fence = await bring(layout([("Use this:\n```sql\nSELECT", "PROPOSAL"), SUPPORT, SUPPORT]))
    assert verdict_of(open_fence.discussion).support == 2


@both_layouts
async def test_a_second_copy_adds_nothing_however_it_was_saved(engine, bring, layout):
    text = layout([PROPOSAL, OBJECTION, FAILED], [PROPOSAL, SUPPORT, SUPPORT])
    first = await bring(text)
    log = "[12:00] extension starting...\n# A heading in the log\n\n" + "=" * 60 + "\n\n"
    for copy in ("\ufeff" + text, text.replace("\n", "\r\n"), log + text, text + "\n\n"):
        again = await bring(copy, "copy.md")
        assert (again.new, again.discussion.id) == (False, first.discussion.id)
    assert (await bring(text.replace("It loses jobs", "It is slow"))).new
    assert len(await engine.history.summaries()) == 2


async def test_bad_files_are_named_with_their_cause_and_the_others_import(engine, tmp_path):
    whole = [[PROPOSAL, OBJECTION, FAILED], [PROPOSAL, SUPPORT, SUPPORT]]
    folder = tmp_path / "talks"
    (folder / "older").mkdir(parents=True)
    files = {
        "a-notes.md": ("# Notes\n\nNothing here.", "is no transcript"),
        "b-cut.md": (english(*whole)[:-300], "is cut short: it ends inside round 2"),
        "c-cut.md": (german(*whole).partition("\n---\n## Runde 2")[0], "after 1 of its 2 rounds"),
        "d-cut.json": ('{"question": "Which', "is cut short"),
        "e-list.json": ('[{"id": "k3f9", "question": "Which?"}]', "allheard show ID --json"),
        "f-package.json": ('{"name": "app"}', "is no transcript"),
        "g-empty.md": ("\n", "it is empty"),
        "h-large.md": ("", "over the limit of 50 MB"),
    }
    for name, (text, _) in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with (folder / "h-large.md").open("wb") as large:
        large.truncate(TRANSCRIPT_BYTES + 1)
    (folder / "older" / "GOOD.MD").write_text(english(*whole), encoding="utf-8")
    (folder / "logo.png").write_bytes(b"\x89PNG")

    *bad, good, absent = await import_paths(engine, [folder, tmp_path / "absent.md"])

    for result, (name, (_, cause)) in zip(bad, files.items(), strict=True):
        assert name in result.error
        assert cause in result.error
    assert good.actual.startswith("Approved")
    assert "absent.md" in absent.error


async def test_answer_skip_and_another_model_close_imported_questions(engine, server, bring):
    name = (await bring(english([PROPOSAL, FAILED, FAILED]))).discussion.id

    assert "--with" in (await engine.history.inbox())[0].explain().next_step
    with pytest.raises(Refused, match="It was imported"):
        await engine.send(name, commands.Retry("1.qa-review"))
    await engine.send(name, commands.Skip("1.qa-review", "Gone."))
    await engine.wait(name)
    await engine.send(name, commands.Retry("1.senior-developer", "work/big"))
    assert verdict_of(await engine.wait(name)).support == 1
    await engine.send(name, commands.AnswerByHand("1.qa-review", "Fine.", "SUPPORT"))
    discussion = await engine.wait(name)

    assert verdict_of(discussion).decision == "approved"
    assert [turn.source for turn in discussion.rounds[0].turns] == ["expert", "stand_in", "manual"]
    (call,) = server.calls()
    assert "Use Postgres." in call.prompt
    assert await engine.history.inbox() == []


@pytest.mark.parametrize("rounds", [1, 2])
async def test_votes_in_a_round_whose_lead_failed_never_count_for_a_proposal(engine, server, bring, rounds):
    condition = (vote("SUPPORT_WITH_CONDITIONS", "Mind the gap."), "SUPPORT_WITH_CONDITIONS")
    later = [[PROPOSAL, OBJECTION, OBJECTION]] * (rounds - 1)
    result = await bring(english([("Claude CLI error", "PROPOSAL"), SUPPORT, condition], *later))
    name = result.discussion.id
    assert "not a vote" in render(result.discussion, "md")

    await engine.send(name, commands.AnswerByHand("1.planner", "Use Kafka."))
    discussion = await engine.wait(name)

    assert verdict_of(discussion).support == 0
    assert "Mind the gap." not in [finding.text for finding in Result(discussion).points]
    assert server.calls() == []


async def test_keys_are_masked_before_they_are_stored(home, engine, bring):
    leaky = [(f"Use {KEY}.", "PROPOSAL"), (f"Error: invalid api key {KEY}", "CONCERN"), (KEY, "CONCERN")]
    result = await bring(english(leaky, topic=f"Is {KEY} safe?"))
    export = as_json(result.discussion) | {"id": "other"}
    hidden = KEY.replace("s", "\\u0073", 1)
    second = await bring(json.dumps(export).replace("[redacted]", hidden).replace("safe?", "good?"), "a.json")

    assert second.new
    assert "Masked on import: 4 keys." in render(result.discussion, "md")
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


async def test_our_json_adds_nothing_here_and_tells_the_same_story_elsewhere(contested, bring, tmp_path):
    exported = render(contested, "json")
    here = await bring(exported, "one.json")
    assert (here.new, here.discussion.id) == (False, contested.id)

    async with connect(tmp_path / "elsewhere") as other:
        there = await bring(f"[{exported}]", "all.json", other)
        assert not (await bring(exported, "one.json", other)).new

    def story(fields):
        turns = [turn for each in fields["rounds"] for turn in each["turns"]]
        return (
            [turn["model"].removeprefix("imported/") for turn in turns],
            [fields[name] for name in ("question", "verdict", "user_decision", "started")],
            [[turn[name] for name in ("expert", "status", "position", "text", "source")] for turn in turns],
            [
                [each[name] for name in ("expert", "kind", "status", "stage")]
                for each in fields["failed_questions"]
            ],
        )

    assert story(as_json(there.discussion)) == story(json.loads(exported))


async def test_a_question_asked_again_after_an_import_has_the_same_material(
    engine, panel, server, bring, tmp_path
):
    panel(experts={"security": {"prompt": "You guard the okapi."}})
    engine.reload_settings()
    (tmp_path / "load.txt").write_text("\nThe tapir peaks at noon.")
    earlier = await engine.wait(await engine.start(Brief("Feed the wombat?")))
    server.script("security", case("openai-insufficient-quota"))
    brief = Brief("Move it?", files=["load.txt"], folder=tmp_path, follows=[earlier.id])
    name = (await engine.wait(await engine.start(brief))).id
    for command in (commands.AddNote("Mind the quokka."), commands.AddRound()):
        await engine.send(name, command)
        export = as_json(await engine.wait(name)) | {"unseen": 2}
    export["sources"].append(
        {"number": 9, "kind": "url", "name": "https://example.org/gone", "characters": None}
    )

    async with connect(tmp_path / "elsewhere", config=engine.home.config) as other:
        there = (await bring(json.dumps(export), "one.json", other)).discussion
        await other.send(there.id, commands.Retry("2.security", "work/spare"))
        call = (await other.wait(there.id)).task("2.security").attempts[-1]

    asked = "".join([call.system, *call.prompt_parts])
    assert [word for word in ("okapi", "tapir", "wombat", "quokka") if word not in asked] == []
    back = as_json(there)
    assert (back["notes"], back["sources"][0]) == (export["notes"], export["sources"][0])
    assert "2 files went unseen by the panel." in back["caveats"]
    assert "S9 (https://example.org/gone) could not be read." in render(there, "md").replace("\\", "")


async def test_edited_json_is_judged_again_and_cannot_choose_a_provider(contested, bring):
    export = as_json(contested) | {"id": "edit"}
    export["verdict"]["decision"] = "approved"
    export["experts"][-1]["model"] = "tool/shell:run"
    for turn in export["rounds"][-1]["turns"][1:]:
        turn |= {"status": "answered", "position": "SUPPORT"}

    result = await bring(json.dumps(export), "edited.json")

    assert (result.claimed, result.overturned, verdict_of(result.discussion).support) == ("approved", True, 1)
    assert all(seat.expert.model.startswith("imported/") for seat in result.discussion.seats.values())
    export["rounds"][0]["turns"].append(export["rounds"][0]["turns"][1])
    assert "two turns in round 1" in (await bring(json.dumps(export), "edited.json")).error
    export["rules"]["threshold"] = -1
    assert "$.rules.threshold" in (await bring(json.dumps(export), "edited.json")).error


@both_layouts
async def test_a_file_cut_anywhere_never_gains_an_approval(bring, layout):
    text = layout([PROPOSAL, SUPPORT, SUPPORT], [PROPOSAL, SUPPORT, OBJECTION], consensus=False)
    for end in Random(1).sample(range(20, len(text)), 60):
        result = await bring(text[:end])
        assert "is cut short" in result.error if result.error else result.actual.startswith("No consensus")


@both_layouts
async def test_a_damaged_heading_does_not_hand_one_experts_vote_to_another(bring, layout):
    text = layout([PROPOSAL, OBJECTION, SUPPORT])
    assert "round 1" in (await bring(re.sub(r"### \[?QA", "QA", text))).error


async def test_a_participant_who_never_spoke_is_missing_from_the_vote(bring):
    text = re.sub(r"(?s)### \[QA.*?(?=\*\*Round Status)", "", english([PROPOSAL, SUPPORT, OBJECTION]))
    assert verdict_of((await bring(text)).discussion).missing == ("qa-review",)
