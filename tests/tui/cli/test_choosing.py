import pytest

from tests.support.choosing import LINE, OPTIONS, script_a_choice
from tests.support.command import allheard

FLAGS = [word for option in OPTIONS for word in ("--option", option)]


def test_a_choice_is_made_recorded_and_imported(panel, server, tmp_path, monkeypatch):
    script_a_choice(server)
    asked = allheard("ask", "Which queue?", *FLAGS)
    assert (asked.code, asked.out.split("\n")[0]) == (0, LINE)
    assert "- Redis: coder, reviewer and security" in asked.out and "[CHOICE" not in asked.out
    name = allheard("list", "--json").json[0]["id"]

    folder = tmp_path / "docs" / "adr"
    folder.mkdir(parents=True)
    for other in ("0007-use-git.md", "2024-01-05-minutes.md", "README.md"):
        (folder / other).write_text("mine")
    assert "0008-keep-jobs" in allheard("show", name, "--format", "adr", "-o", str(folder)).err

    (export := tmp_path / "export.json").write_text((shown := allheard("show", name, "--json")).out)
    allheard("delete", name, "--yes")
    assert allheard("import", str(export)).code == 0
    again = allheard("show", allheard("list", "--json").json[0]["id"], "--json").json
    assert again["proposed_option"] == "Postgres" and again["choices"] == shown.json["choices"] != []


@pytest.fixture
def name(panel, server):
    script_a_choice(server)
    allheard("ask", "Which queue?", *FLAGS)
    return allheard("list", "--json").json[0]["id"]


def test_a_record_is_updated_around_the_edits_of_the_user(name, tmp_path):
    write = ("show", name, "-o", str(folder := tmp_path / "docs" / "decisions"))
    allheard(*write)
    allheard("decide", name, "accept")
    allheard(*write)
    [record] = folder.iterdir()
    assert "status: accepted" in record.read_text()

    edited = record.read_text().replace("Which queue?", "Which queue, Zoë?") + "\n## Notes\n\nMine.\n"
    record.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    allheard("decide", name, "reject")
    assert allheard(*write).code == allheard(*write).code == 0
    text = record.read_text()
    assert all(
        text.count(each) == 1 for each in ("status: rejected", "Rejected option", "Zoë", "Mine.", "<!--")
    )

    record.write_text(edited := text.replace("Rejected option", "Dropped option"))
    allheard("decide", name, "accept")
    refused = allheard(*write)
    assert refused.code == 2 and "would undo your edits" in refused.err
    assert [*folder.iterdir()] == [record] and record.read_text() == edited


def test_a_record_has_usual_permissions_and_a_report_is_private(name, tmp_path):
    (usual := tmp_path / "usual").touch()
    for target in ("one.md", "new"):
        allheard("show", name, "--format", "adr", "-o", str(tmp_path / target))
    allheard("show", name, "-o", str(report := tmp_path / "report"))
    [numbered] = (tmp_path / "new").iterdir()
    assert numbered.stat().st_mode == (tmp_path / "one.md").stat().st_mode == usual.stat().st_mode
    assert report.stat().st_mode == 0o100600


def test_last_names_the_latest_discussion(name, server):
    script_a_choice(server)
    latest = allheard("ask", "Which other queue?", *FLAGS, "--json").json["id"]
    assert allheard("show", "last", "--json").json["id"] == latest != name
    assert allheard("decide", "last", "accept").code == 0
    assert "status: accepted" in allheard("show", latest, "--format", "adr").out
    assert allheard("delete", "last", "--yes").code == 2


def test_last_says_what_to_do_without_a_discussion(panel):
    refused = allheard("show", "last")
    assert refused.code == 2 and "allheard ask" in refused.err


def test_one_option_is_refused(panel):
    refused = allheard("ask", "Which queue?", "--option", "Redis")
    assert refused.code == 2 and "from 2 to 20 options" in refused.err
