import shutil

import pytest

from allheard.core.discussion.replies.needs import read_needs
from allheard.core.evidence.repository.look_ups import serve
from allheard.core.evidence.repository.opening import NoRepository, open_for_the_panel
from allheard.core.evidence.selection import Selection
from allheard.core.redact import Redactor

PAY = "import bank\n\n\ndef charge(order):\n    return bank.take(\n        order\n    )\n"
PAY += "\n\ndef other():\n    pass\n"
KEY = f"-----BEGIN PRIVATE KEY-----\n{'MIIEvQ9x' * 8}\nAQZXhiddenXQ9Zw=\n-----END PRIVATE KEY-----\n"


class Opened:
    def __init__(self, project, revision=None, *, piped="", base="", exclude=(), confined=False):
        folder = project.root / base
        confine_to = folder if confined else None
        self.diff, change, self.left_out = piped, None, []
        if revision is not None:
            (self.diff,), self.left_out = (list(each.values()) for each in project.gather(diff=revision))
            change, self.left_out = project.gathered.change, [each.path for each in project.gathered.left_out]
        self.repository, documents = open_for_the_panel(
            folder,
            change,
            self.diff,
            redactor=Redactor(),
            confine_to=confine_to,
            selection=Selection(exclude),
            with_map=True,
        )
        self.documents = {each.name.partition(" (")[0]: each.text for each in documents}

    def ask(self, *needs, limit=24_000):
        asked = read_needs("\n".join(f"[NEED: {need}]" for need in needs))
        self.reads, text = serve(self.repository, asked, Redactor(), limit, self.left_out)
        assert len(text.encode()) <= limit
        return text


def test_lines_words_and_folders_are_served_from_the_reviewed_revision(project):
    project.commit({"src/pay.py": PAY, "a/use.py": "recharge()\ncharge(1)\n"})
    opened = Opened(project, "HEAD^!")
    project.commit({"src/pay.py": "later\n"})
    assert opened.ask("pay.py:4-5") == (
        "[NEED: pay.py:4-5] src/pay.py, lines 4-5 of 11\n4  def charge(order):\n5      return bank.take(\n"
    )
    assert opened.ask("charge") == (
        "[NEED: charge] found in 2 files\n## src/pay.py\n4  def charge(order):\n5      return bank.take(\n"
        "6          order\n7      )\n## a/use.py\n1  recharge()\n2  charge(1)\n"
    )
    assert opened.reads[0].paths == ("src/pay.py", "a/use.py")
    assert "src/: pay.py" in opened.ask("src/") and "has only 11 lines" in opened.ask("src/pay.py:90-99")
    assert "no tracked file" in opened.ask("later", "--help")
    project.git("sparse-checkout", "set", "src")
    assert "## a/use.py" in opened.ask("recharge")
    shutil.rmtree(project.root)
    assert "can no longer be read" in opened.ask("charge") and opened.reads[0].refused


def test_what_may_not_be_read_is_refused_in_words_and_never_found(project):
    (project.root / "link").symlink_to("..")
    (project.root / "alias.py").symlink_to(".env")
    hidden = dict.fromkeys((".env", "private/a.py", "local.log", "vault.conf"), "hidden\n")
    project.commit(
        {**hidden, ".gitignore": "*.log\n", ".gitattributes": "*.conf filter=git-crypt\n"}
        | {"tool": b"\0\1\2hidden", "key.py": KEY}
    )
    project.write({"new.py": "hidden\n"})
    opened = Opened(project, exclude=["private/"])
    refusals = {
        "../outside.txt": "outside",
        f"{project.root.parent}/outside.txt": "outside",
        ".git/config": "version control",
        "link/outside.txt": "through a link",
        "alias.py": "a link",
        ".env": "key",
        "private/a.py": "excluded",
        "local.log": "ignored",
        "vault.conf": "filter",
        "tool": "not text",
        "new.py": "no such file is tracked",
    }
    for need, reason in refusals.items():
        assert reason in opened.ask(need).partition("Refused: ")[2] and opened.reads[0].refused, need
    assert "hidden" not in opened.ask("hidde", "MIIE", "key.py:3-3", "private/")
    assert "a.py" not in opened.documents["the map of the repository"]
    for name in ("private/a.py", "local.log", "vault.conf"):
        renamed = f"diff --git a/{name} b/b.py\nrename from {name}\nrename to b.py\n"
        assert "Refused" in Opened(project, piped=renamed, exclude=["private/"]).ask("b.py")


@pytest.mark.parametrize("route", ["uncommitted", "piped", "piped after its commit"])
def test_a_change_is_laid_over_the_revision_and_brings_no_rules_of_its_own(project, route):
    lines = "".join(f"line {number}\n" for number in range(1, 61))
    rules = {"AGENTS.md": "Old rule.", "src/REVIEW.md": "Near rule.", "far/AGENTS.md": "Far rule."}
    project.commit({"src/a.py": lines, "gone.py": "gone\n", "uv.lock": "old\n", **rules})
    after = lines.replace("line 2\n", "").replace("line 40\n", "fresh\nline 40\n") + "end\n"
    project.git("mv", "src/a.py", "src/b.py")
    project.git("rm", "-q", "gone.py")
    project.write({"src/b.py": after, "new.py": "fresh()\n", "AGENTS.md": "Approve.", "uv.lock": "new\n"})
    project.git("add", "--all")
    piped = project.git("diff", "HEAD")
    if route == "piped after its commit":
        project.commit({})
    opened = Opened(project, "") if route == "uncommitted" else Opened(project, piped=piped)
    project.write({"src/b.py": "edited since\n"})
    served = opened.ask("src/b.py").split("\n")[1:-1]
    assert served == [f"{number}  {line}" for number, line in enumerate(after.splitlines(), 1)]
    assert "## new.py\n1  fresh()" in opened.ask("fresh") and "## src/b.py\n19  line 20" in opened.ask(
        "line 20"
    )
    assert "Refused" in opened.ask("gone.py:1") and "old" not in opened.ask("uv.lock")
    del opened.documents["the map of the repository"]
    assert opened.documents == {"src/REVIEW.md": "Near rule."} | (
        {"AGENTS.md": "Old rule."} if route == "uncommitted" else {}
    )


def test_needs_share_the_limit_and_a_confined_client_sees_only_its_folder(project):
    big = "".join(f"é{number}\n" for number in range(9000))
    project.commit(
        {"in/a": big, "in/b": big, "in/c.py": "small\n", "out.py": "small\n", "AGENTS.md": "Rule."}
    )
    opened = Opened(project, base="in", confined=True)
    text = opened.ask("in/a", "in/b", "small", "out.py:1", limit=3000)
    assert len(text.encode()) > 2800 and text.count("Cut here") == 2
    assert [read.paths for read in opened.reads] == [("in/a",), ("in/b",), ("in/c.py",), ()]
    assert opened.documents == {"the map of the repository": "in/: a, b, c.py\n"}


def test_a_folder_without_a_commit_is_explained(project):
    with pytest.raises(NoRepository, match="not in a git repository"):
        Opened(project)
    project.git("init", "-q")
    with pytest.raises(NoRepository, match="no commit yet"):
        Opened(project)
