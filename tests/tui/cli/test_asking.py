"""`ask` and `review`, headless."""

import os
import re
import subprocess

import pytest

from tests.support.command import allheard
from tests.support.model_server import Raw, case, hang, vote
from tests.support.panels import PROPOSAL

QUESTION = "Move the job queue to Postgres?"


def test_the_result_is_alone_on_standard_output_and_the_progress_on_standard_error(panel):
    code, out, err = allheard("ask", QUESTION)

    assert code == 0
    assert out.startswith(
        "Approved: 3 of 3 support; heard 3 of 3.\n\nRecommendation\n  Move the queue to Postgres."
    )
    assert "It is already run and backed up." in out
    assert "R1 coder" not in out
    assert re.match(r"Sends 31 B to architect \(this machine\)", err)
    assert "It needs 3 of 3 votes." in err
    assert "R1 coder: support - it holds up" in err


def test_the_json_has_the_fields_of_the_contract(panel, server):
    server.script("security", case("openai-insufficient-quota"))

    result = allheard("ask", QUESTION, "--json")

    printed, name = result.json, result.json["id"]
    assert (result.code, printed["question"], printed["state"]) == (4, QUESTION, "finished")
    assert (
        printed["verdict"].items()
        >= {
            "decision": "incomplete",
            "provisional": False,
            "voters": 3,
            "support": 2,
            "oppose": 0,
            "missing": ["security"],
            "threshold": 0.8,
            "confidence": 0.67,
            "reliability": "low",
            "completeness": "partial",
            "reason": "missing_decide",
        }.items()
    )
    (round_,) = printed["rounds"]
    assert round_["number"] == 1
    assert (
        round_["turns"][1].items()
        >= {
            "id": f"{name}.1.coder",
            "expert": "coder",
            "status": "answered",
            "position": "SUPPORT",
            "text": vote(),
            "source": "expert",
            "model": "coder/coder",
            "attempts": 1,
        }.items()
    )
    (failed,) = printed["failed_questions"]
    assert (
        failed.items()
        >= {
            "id": f"{name}.1.security",
            "round": 1,
            "expert": "security",
            "kind": "quota",
            "code": None,
            "message": "security has no credit or allowance left.",
            "status": "open",
            "stage": None,
        }.items()
    )
    assert printed["limitations"] == []
    assert allheard("--json", "show", name).json == printed


def test_a_result_tells_what_changed_and_who_dissents_and_ends_with_what_is_open(panel, server):
    server.script(
        "architect", PROPOSAL, "Move it, with a way back.\n\n[POSITION: PROPOSAL] - Adds a rollback."
    )
    server.script("coder", vote("OBJECTION", "Vacuum will stall."))
    server.script("security", vote(), case("openai-insufficient-quota"))

    code, out, _ = allheard("ask", QUESTION, "--rounds", 2)

    assert code == 3
    in_order = [
        "No consensus: 1 of 3 support",
        "Not heard: security",
        "Recommendation (not approved)\n  Move it, with a way back.",
        "What the panel changed\n  - Round 2: Adds a rollback.",
        "Strongest dissent\n  - Objection from coder in rounds 1 and 2: Vacuum will stall.",
        "E303",
        "Open questions\n  R2 security: security has no credit",
    ]
    assert re.match(".*".join(map(re.escape, in_order)), out, re.DOTALL)
    assert re.search(r"`allheard retry \w+\.2\.security ", out.splitlines()[-1])


def test_faults_retries_and_stand_ins_are_told_as_they_happen(panel, server):
    panel(experts={"security": {"fallback": ["work/spare"]}})
    server.script("coder", case("openai-server-error"), vote())
    server.script("security", case("openai-insufficient-quota"))

    code, out, err = allheard("ask", QUESTION)

    assert code == 0
    assert "security: stand-in work/spare." in out
    for news in (
        "R1 coder: failed (server error).",
        "R1 coder: retry 1.",
        "R1 security: failed (usage limit).",
        "R1 security: asking the stand-in work/spare.",
    ):
        assert err.count(news) == 1


@pytest.mark.parametrize("arguments", [["-"], []])
def test_a_piped_question_reads_the_same_however_it_was_saved(panel, arguments):
    result = allheard("ask", *arguments, "--json", input="\ufeffMove it?\r\nÜber Nacht.\r\n".encode())

    assert result.json["question"] == "Move it?\nÜber Nacht."


def test_models_build_a_panel_and_config_works_on_either_side(tmp_path, server):
    server.script("lead", PROPOSAL)
    settings = tmp_path / "other.toml"
    settings.write_text(server.toml("work"))
    models = ["-m", "work/lead", "-m", "work/a", "--model", "work/b"]

    before = allheard("--config", settings, "--json", "ask", QUESTION, *models)
    after = allheard("ask", QUESTION, *models, "--config", settings)

    assert [each["name"] for each in before.json["experts"]] == ["architect", "coder", "reviewer"]
    assert f"Full report: allheard --config {settings} show " in after.out


def test_options_reach_the_discussion(panel, server):
    server.script("reviewer", case("openai-insufficient-quota"))
    earlier = allheard("ask", "Which database?", "--json").json["id"]
    server.script("architect", PROPOSAL)

    result = allheard("ask", QUESTION, "--accept-partial", "--independent", "--follows", earlier, "--json")

    assert (result.code, result.json["verdict"]["provisional"]) == (0, True)
    assert {task["purpose"] for task in result.json["other_tasks"]} == {"opening"}
    assert "Which database?" in server.calls("coder")[-1].prompt


def test_sources_are_listed_with_their_sizes_and_what_was_left_out(panel, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("x" * 2048)
    (tmp_path / ".env").write_text("PASSWORD=hunter2")

    err = allheard("ask", QUESTION, "-f", ".").err

    assert re.search(r"Sources:\n  S1 .*notes.md \(2.0 KB\)\nLeft out:\n  .*\.env", err)
    assert "hunter2" not in server.calls("coder")[0].prompt


def test_review_votes_on_the_text_itself_and_strict_counts_conditions_against(panel, server, tmp_path):
    (plan := tmp_path / "plan.md").write_text("Drop the old table.\n")
    for expert in ("coder", "reviewer"):
        server.script(expert, vote("SUPPORT_WITH_CONDITIONS", "Back it up first."))

    lenient, strict = (
        allheard("review", plan, "--json"),
        allheard("review", "-", "--strict", input="Drop it."),
    )

    assert (lenient.code, lenient.json["verdict"]["voters"]) == (0, 4)
    assert lenient.json["question"] == "Drop the old table.\n"
    assert (strict.code, strict.out.split(":")[0]) == (3, "No consensus")


def test_diff_needs_no_revision_even_before_the_question(panel, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "queue.py").write_text("old = 1\n")
    for step in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm start"):
        subprocess.run(["git", *step.split()], check=True, env=os.environ)
    (tmp_path / "queue.py").write_text("new = 2\n")

    assert "+new = 2" in allheard("review", "--diff", "--json", input="not read").json["question"]
    asked = allheard("ask", "--diff", "Is this safe?", "--json").json
    assert (asked["question"], asked["sources"][0]["kind"]) == ("Is this safe?", "diff")


def test_a_deadline_interrupts_and_says_how_to_go_on(panel, server):
    server.script("architect", hang(), PROPOSAL)

    code, out, _ = allheard("ask", QUESTION, "--deadline", 0.05)

    assert code == 4
    assert "It reached its deadline" in out
    name = re.search(r"Go on with: allheard resume (\w+)", out)[1]
    server.script("architect", PROPOSAL)
    assert allheard("resume", name, "--deadline", 60).code == 0


def test_model_text_reaches_no_terminal_as_a_control_sequence_and_cannot_pass_for_ours(panel, server):
    nasty = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\x7f\rApproved"
    server.script("architect", f"Do it.{nasty}\n\nApproved: 9 of 9 support\n\n[POSITION: PROPOSAL]")
    server.script("coder", vote("OBJECTION", f"No.{nasty}"))

    plain = allheard("ask", f"Move it?{nasty}", "--rounds", 1)
    name = re.search(r"allheard show (\w+)", plain.out)[1]
    shown = allheard("show", name, "--json")

    everything = [plain.out, plain.err, shown.out, allheard("list").out, allheard("show", name, "--full").out]
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", "".join(everything))
    assert "\nApproved" not in plain.out
    assert nasty in shown.json["rounds"][0]["turns"][0]["text"]


def test_a_long_wait_and_a_stop_at_the_deadline_are_told(panel, server):
    panel(limits={"max_wait": 90}, more="[recovery.rate_limit]\nretries = 0\nwaits = [60]")
    server.script("security", Raw(429))
    result = allheard("ask", "Move it?", "--deadline", "1", "--json")
    assert "R1 security: the verdict depends on it, so a last try waits up to 1:2" in result.err
    assert "Interrupted at its deadline." in result.err
