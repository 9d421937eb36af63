"""Looking back: `list`, `inbox`, `show`, `stats`, `import` and `delete`."""

import json
import os

from tests.support.command import allheard


def ids(result):
    return [each["id"] for each in result.json]


def test_an_empty_store_prints_no_result_and_says_what_to_do():
    for command in ("list", "inbox", "stats"):
        code, out, err = allheard(command)
        assert (code, out, err.count("\n")) == (0, "", 1)
    assert allheard("list", "--json").json == allheard("inbox", "--json").json == []


def test_list_searches_and_limits(stuck):
    latest = allheard("ask", "Rewrite it in Rust?", "--json").json["id"]

    everything = allheard("list", "--json")
    assert ids(everything) == [latest, stuck]
    assert "rounds" not in everything.json[0]
    assert ids(allheard("list", "rust", "--json")) == ids(allheard("list", "-n", 1, "--json")) == [latest]
    assert ids(allheard("list", "--search", "job que", "--json")) == [stuck]
    header, first, second = allheard("list").out.splitlines()
    assert header.split() == ["ID", "UPDATED", "VERDICT", "HEARD", "OPEN", "QUESTION"]
    assert first.startswith(latest)
    assert second.endswith("Incomplete  2 of 3  1     Move the job queue to Postgres?")
    assert "--limit 0" in allheard("list", "-n", 1).err


def test_the_inbox_names_each_turn_and_the_next_step(stuck):
    code, out, err = allheard("inbox")

    assert code == 0
    assert out.splitlines()[1].split()[:2] == [f"{stuck}.1.security", "decides"]
    assert f"allheard retry {stuck}.1.security" in err
    assert allheard("inbox", "--json").json == allheard("show", stuck, "--json").json["failed_questions"]


def test_show_exits_0_in_each_format(stuck):
    marks = {"md": "Open Questions", "html": "<html", "adr": "Proposed", "json": '"verdict"'}
    for form, mark in marks.items():
        code, out, _ = allheard("show", stuck, "--format", form)
        assert code == 0
        assert mark in out
    assert "Error Log" in allheard("show", stuck, "--full").out
    assert "Error Log" not in allheard("show", stuck).out


def test_a_report_file_is_replaced_whole_or_not_at_all(stuck, tmp_path, monkeypatch):
    (report := tmp_path / "report.html").write_text("old")
    report.chmod(0o640)

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", lambda _: os.write(-1, b""))
        failed = allheard("show", stuck, "-o", report)
    assert (failed.code, report.read_text(), os.listdir(tmp_path)) == (1, "old", ["report.html"])

    assert allheard("show", stuck, "-o", report)[:2] == (0, "")
    assert report.read_text() == allheard("show", stuck, "--format", "html").out
    assert report.stat().st_mode & 0o777 == 0o640


def test_stats_count_failures_and_recoveries(stuck):
    allheard("retry", stuck)

    figures, out = allheard("stats", "--days", 1, "--json").json, allheard("stats").out
    assert (figures["discussions"], figures["by_kind"], figures["recovery_rate"]) == (1, {"quota": 1}, 1)
    assert "Calls: 5, of which 1 failed (20%)" in out
    assert "1 recovered (100%)" in out


def test_import_takes_the_good_files_and_names_the_bad(stuck, tmp_path, monkeypatch):
    allheard("show", stuck, "-o", good := tmp_path / "good.json")
    (bad := tmp_path / "bad.md").write_text("A shopping list.")
    monkeypatch.setenv("ALLHEARD_HOME", str(tmp_path / "elsewhere"))

    first, second = allheard("import", bad, good, "--json"), allheard("import", good)

    assert first.code == 2
    assert "bad.md" in first.err
    assert [each["verdict"] for each in first.json] == [json.loads(good.read_text())["verdict"]]
    assert second.code == 0
    assert "imported before" in second.out
    assert len(allheard("list", "--json").json) == len(allheard("inbox", "--json").json) == 1


def test_delete_never_prompts_a_script(stuck):
    assert allheard("delete", stuck, "--json").json == {"id": stuck, "deleted": True}
    assert allheard("list", "--json").json == allheard("inbox", "--json").json == []


def test_the_list_shows_your_own_decision_and_marks_stand_ins(stuck):
    allheard("retry", f"{stuck}.1.security", "--with", "work/spare")
    allheard("decide", stuck, "reject")

    assert "You rejected (approved), 1 stand-in" in allheard("list").out


def test_the_list_tells_an_answer_by_hand_from_a_stand_ins(stuck):
    allheard("answer", f"{stuck}.1.security", "--position", "support")

    assert "Approved, 1 by hand" in allheard("list").out
