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
    assert allheard("show", name, "-o", f"{folder}/").code == 0
    for other in ("0007-use-git.md", "2024-01-05-minutes.md", "README.md"):
        (folder / other).write_text("mine")
    allheard("decide", name, "accept")
    assert "0008-keep-jobs" in allheard("show", name, "--format", "adr", "-o", str(folder)).err
    assert "status: proposed" in (folder / "0001-keep-jobs-in-postgres.md").read_text()
    assert "status: accepted" in (folder / "0008-keep-jobs-in-postgres.md").read_text()

    (export := tmp_path / "export.json").write_text((shown := allheard("show", name, "--json")).out)
    allheard("delete", name, "--yes")
    assert allheard("import", str(export)).code == 0
    again = allheard("show", allheard("list", "--json").json[0]["id"], "--json").json
    assert again["proposed_option"] == "Postgres" and again["choices"] == shown.json["choices"] != []


def test_one_option_is_refused(panel):
    refused = allheard("ask", "Which queue?", "--option", "Redis")
    assert refused.code == 2 and "from 2 to 20 options" in refused.err
