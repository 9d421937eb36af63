"""`--repo` from the command line: the start says that it is on, and the result says what was read."""

from tests.core.evidence.conftest import Project
from tests.support.command import allheard
from tests.support.model_server import vote


def test_the_start_the_result_and_the_report_tell_of_look_ups(panel, server, tmp_path, monkeypatch):
    project = Project(tmp_path / "shop")
    project.commit({"bank.py": "def charge():\n    pass\n", ".env": "A=1"})
    project.commit({"pay.py": "charge()\n"})
    monkeypatch.chdir(project.root)
    head = project.git("rev-parse", "HEAD").strip()
    server.script("coder", "[NEED: charge]\n[NEED: .env]", vote())

    run = allheard("review", "--diff", "HEAD^!", "--repo")

    read = "coder: bank.py and pay.py; refused: .env (a key or .env file)"
    assert run.code == 0 and f"Looked up in shop at {head[:7]}" in run.out and read in run.out
    assert f"may also read the tracked files of shop at {head[:7]}" in " ".join(run.err.split())
    assert "looked up bank.py and pay.py" in run.err
    name = run.out.partition("allheard show ")[2].split()[0]
    assert "bank.py and pay.py" in allheard("show", name, "--full").out
    stored = allheard("show", name, "--json").json
    assert stored["repo_revision"] == head
    assert [(each["need"], each["refused"]) for each in stored["reads"]] == [
        ("charge", False),
        (".env", True),
    ]

    panel(more="[evidence]\nrepo = true")
    for flags, revision in (([], head), (["--no-repo"], None)):
        assert allheard("ask", "Is it safe?", "--json", *flags).json["repo_revision"] == revision
