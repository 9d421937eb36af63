"""The commands that change a discussion."""

import asyncio
import re
import shlex

import pytest

from allheard.core import Brief, verdict_of
from tests.support.command import allheard, finish, started
from tests.support.model_server import Hold, case, hang, vote
from tests.support.panels import until


def security(result):
    return result.json["rounds"][0]["turns"][3]


@pytest.mark.parametrize("command", ["retry {}", "retry {}.1.security", "resume {}"])
def test_asking_again_repeats_only_what_failed(stuck, server, command):
    code, out, err = allheard(*command.format(stuck).split())

    assert (code, out.split(":")[0]) == (0, "Approved")
    assert len(server.calls()) == 5
    assert "R1 security: support" in err
    assert "coder: support" not in err


def test_the_command_that_a_result_suggests_closes_the_question(panel, server):
    server.script("security", case("openai-insufficient-quota"))
    suggested = re.search("`allheard (retry .*)`", allheard("ask", "Move it?").out)[1]

    result = allheard(*shlex.split(suggested.replace("PROVIDER/MODEL", "work/spare")), "--json")

    assert result.code == 0
    assert (security(result)["source"], security(result)["model"]) == ("stand_in", "work/spare")
    assert allheard("inbox", "--json").json == []


def test_an_answer_by_hand_counts_and_is_labelled(stuck):
    result = allheard(
        "answer", f"{stuck}.1.security", "--position", "support", "--text", "-", "--json", input="Fine."
    )

    assert result.code == 0
    assert security(result).items() >= {"source": "manual", "text": "Fine.", "position": "SUPPORT"}.items()
    assert result.json["failed_questions"][0]["stage"] == "user"


def test_a_late_objection_runs_the_round_that_it_makes_due(stuck):
    result = allheard("answer", f"{stuck}.1.security", "--position", "OBJECTION", "--text", "No.", "--json")

    assert (result.json["state"], len(result.json["rounds"])) == ("finished", 2)


def test_skip_exits_0_whatever_the_verdict_and_can_be_undone(stuck):
    skipped = allheard("skip", f"{stuck}.1.security", "--reason", "On leave", "--json")

    assert (skipped.code, skipped.json["state"]) == (0, "finished")
    assert skipped.json["verdict"]["decision"] == "incomplete"
    assert (security(skipped)["status"], security(skipped)["reason"]) == ("skipped", "On leave")
    assert allheard("skip", f"{stuck}.1.security", "--undo").out.startswith(
        f"{stuck}.1.security is open again."
    )
    assert len(allheard("inbox", "--json").json) == 1


def test_continue_says_why_it_cannot_act_and_exits_by_the_verdict(stuck):
    refused = allheard("continue", stuck, "--json")
    assert (refused.code, refused.json["id"]) == (4, stuck)
    assert "without security" in refused.err

    allheard("skip", f"{stuck}.1.security")
    accepted = allheard("continue", stuck)
    assert (accepted.code, accepted.out.split(":")[0]) == (0, "Approved (provisional)")
    again = allheard("continue", stuck)
    assert again.code == 0
    assert "nothing to continue" in again.err


def test_a_decision_stands_beside_the_verdict(stuck):
    result = allheard("decide", stuck, "Reject", "--reason", "Too risky", "--json")

    assert (result.code, result.json["user_decision"]) == (0, {"choice": "reject", "reason": "Too risky"})
    assert (result.json["verdict"]["decision"], result.json["state"]) == ("incomplete", "finished")


async def test_resume_only_follows_a_discussion_that_runs_elsewhere(engine, server):
    server.script("security", held := Hold(vote()))
    name = await engine.start(Brief("Move it?"))
    await until(engine, name, lambda discussion: verdict_of(discussion).support == 2)

    with started("resume", name) as process:
        assert b"Another process runs" in await asyncio.to_thread(process.stderr.readline)
        held.release()
        result = await asyncio.to_thread(finish, process)

    assert (result.code, len(server.calls())) == (0, 4)


async def test_a_turn_that_runs_elsewhere_can_be_answered(engine, server):
    server.script("security", Hold(vote()))
    name = await engine.start(Brief("Move it?"))
    await server.until_called("security")

    result = await asyncio.to_thread(
        allheard, "answer", f"{name}.1.security", "--position", "support", "--json"
    )

    assert (result.code, security(result)["source"]) == (0, "manual")


def test_a_discussion_keeps_to_the_settings_file_that_it_was_started_with(home, panel, server, tmp_path):
    panel(experts={"coder": {"model": "work/private"}})
    (home / "config.toml").rename(private := tmp_path / "private.toml")
    panel()
    server.script("private", case("openai-insufficient-quota"), case("openai-insufficient-quota"), vote())
    name = allheard("ask", "Move it?", "--config", private, "--json").json["id"]

    assert allheard("retry", name).code == 4
    assert allheard("skip", f"{name}.1.coder", "--config", home / "config.toml").code == 0
    assert allheard("skip", f"{name}.1.coder", "--undo", "--config", home / "config.toml").code == 0
    private.rename(moved := tmp_path / "moved.toml")
    gone = allheard("retry", name)
    assert (gone.code, "private.toml" in gone.err) == (2, True)
    assert allheard("retry", name, "--config", moved).code == 0
    assert (len(server.calls("private")), server.calls("coder")) == (3, [])


def test_a_resume_that_follows_another_process_takes_over_when_it_dies(panel, server):
    server.script("security", hang(), vote())
    with started("ask", "Move it?") as first:
        server.wait_for_calls("security")
        with started("resume", allheard("list", "--json").json[0]["id"]) as second:
            assert b"Following it" in second.stderr.readline()
            first.kill()
            assert finish(second).code == 0
    assert len(server.calls("security")) == 2


def test_a_refused_continue_names_the_skip_that_would_help(stuck):
    assert "Or skip security, and then continue" in allheard("continue", stuck).err
    allheard("skip", f"{stuck}.1.security")
    assert allheard("continue", stuck).code == 0
