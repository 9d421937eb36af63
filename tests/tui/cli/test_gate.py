"""`review` as a gate: what the panel gets of a change, and what its exit code may claim."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.command import allheard, spawn
from tests.support.projects import Project

PROGRAM = b"\x7fELF\x02\x01\x01" + bytes(300)
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(300)
SECRET = "DB_PASSWORD=made-up-77\n"


@pytest.fixture
def project(panel, tmp_path, monkeypatch):
    project = Project(tmp_path / "shop")
    project.commit({"pay.py": "charge()\n", ".env": "DEBUG=1\n"})
    monkeypatch.chdir(project.root)
    return project


def sent(server):
    return "\n".join(call.prompt for call in server.calls())


def unread(result):
    return {each["path"]: each["unread"] for each in result.json["left_out"]}


def test_an_unread_file_is_named_first_and_holds_the_approval_up(project, server):
    programs = {f"tool{number}.bin": PROGRAM for number in range(25)}
    project.write({"pay.py": "charge_twice()\n", "logo.png": PICTURE, **programs})

    result = allheard("review", "--diff", "--accept-partial", "--json")

    assert (result.code, result.json["verdict"]["reason"]) == (4, "unread")
    assert unread(result) == {"logo.png": False, **dict.fromkeys(programs, True)}
    assert all(f"Unread: {name}" in result.err.partition("Discussion ")[0] for name in programs)
    assert all(name in server.calls()[0].prompt for name in ("logo.png", *programs))
    for accepted in (
        allheard("continue", result.json["id"], "--json"),
        allheard("review", "--diff", "--accept-unread", "--json"),
    ):
        assert (accepted.code, accepted.json["verdict"]["provisional"]) == (0, True)


def test_what_the_user_leaves_out_passes_and_is_listed(project, panel, server):
    project.write({"pay.py": "charge_twice()\n", "vendor/tool.bin": PROGRAM, "notes.md": "private words"})
    results = [
        allheard("review", "--diff", "--json", "--exclude", "vendor/", "--exclude", "*.md"),
        allheard("review", "--diff", "--json", "--only", "*.py"),
    ]
    panel(more='[evidence]\nexclude = ["*.bin"]')
    results.append(allheard("review", "--diff", "--json", "--exclude", "notes.md"))

    for result in results:
        assert (result.code, result.json["verdict"]["provisional"]) == (0, False)
        assert unread(result) == {"vendor/tool.bin": False, "notes.md": False}
    assert "private words" not in sent(server)


def test_staged_reviews_the_index_and_the_work_tree_says_what_it_hides(project, server):
    project.write({"pay.py": "charge_twice()\n"})
    project.git("add", "pay.py")
    project.write({"pay.py": "charge()\n", "other.py": "harmless()\n"})

    assert "--staged" in allheard("review", "--diff", "--dry-run").out
    assert allheard("review", "--staged").code == 0
    assert ("charge_twice" in sent(server), "harmless" in sent(server)) == (True, False)


def test_nothing_to_read_passes_only_where_that_is_allowed_and_nothing_is_unread(project, server):
    def codes(*more):
        return [allheard("review", "--diff", *each).code for each in ((), ("--allow-empty", *more))]

    assert codes() == [2, 0]
    assert allheard("review", "--allow-empty", input="").code == 0
    assert allheard("review", "--diff", "nowhere", "--allow-empty").code == 2
    assert allheard("review", "pay.py", "--diff", "--allow-empty").code == 2
    project.write({"logo.png": PICTURE})
    assert codes() == [2, 0]
    assert unread(allheard("review", "--diff", "--allow-empty", "--json")) == {"logo.png": False}
    project.write({"tool.bin": PROGRAM})
    assert (codes(), codes("--accept-unread")) == ([2, 2], [2, 0])
    assert (server.calls(), allheard("list", "--json").json) == ([], [])


def test_a_dry_run_shows_what_a_real_one_sends(project, server):
    project.write({"pay.py": "charge_twice()\n", ".env": SECRET})
    project.commit({"notes.md": "Why."})
    arguments = ("review", "--diff", "HEAD^!", "-f", "notes.md")

    plain, shown = allheard(*arguments, "--dry-run"), allheard(*arguments, "--dry-run", "--json")

    assert (plain.code, server.calls(), allheard("list", "--json").json) == (0, [], [])
    for words in ("security (this machine)", "cost", "pay.py  +1 -1", "S1 notes.md", "Unread: .env"):
        assert words in plain.out
    real = allheard(*arguments, "--json").json
    assert (shown.json["question"], shown.json["left_out"]) == (real["question"], real["left_out"])
    assert shown.json["sources"][0]["text"] == "Why."


def test_a_secret_in_a_diff_leaves_by_no_route(project, server, home, tmp_path):
    project.write({"pay.py": "charge_twice()\n", ".env": SECRET})
    change = project.git("diff")
    (saved := tmp_path / "change.patch").write_text(change)
    (link := tmp_path / "notes.txt").symlink_to(project.root / ".env")
    (agenda := tmp_path / "plan.toml").write_text(f"[[item]]\nid = 'a'\nquestion = '''Safe?\n{change}'''")
    routes = [
        allheard("review", input=change),
        allheard("review", input=project.git("diff", "--color")),
        allheard("review", saved),
        allheard("ask", f"Is this safe?\n{change}"),
        allheard("ask", "Is this safe?", "-f", "-", input=change),
        allheard("ask", "Is this safe?", "-f", saved),
        allheard("agenda", agenda),
    ]

    assert [each.code for each in routes] == [4] * len(routes)
    assert all("charge_twice" in call.prompt for call in server.calls())
    assert allheard("review", link).code == 2
    with link.open() as redirected:
        assert spawn("review", stdin=redirected).code == 2
    assert "made-up-77" not in sent(server)
    assert not any(b"made-up-77" in file.read_bytes() for file in home.glob("allheard.db*"))


def test_a_question_is_not_put_without_its_only_source(project, server):
    project.write({"scan.pdf": b"%PDF-1.4\nno text"})

    for source, text in (("scan.pdf", None), ("-", " \n")):
        result = allheard("ask", "Do these figures hold?", "-f", source, input=text)
        assert (result.code, server.calls()) == (2, [])
    assert "cannot be both" in allheard("review", "-f", "-", input="Ship it.").err
    assert allheard("ask", "Do these figures hold?", "-f", "scan.pdf", "-f", "pay.py").code == 0


NAMES = ("a.py", "b c.sh", "é/ü.md", ".env", ".env.ts", "id_rsa_util.py", "yarn.lock", "logo.png", "x.pem")
LINES = st.sampled_from(
    [
        "",
        "-- ",
        "++ b/a.py ",
        "diff --git a/.env b/.env ",
        "@@ -1 +1 @@ ",
        "\\ ",
        "</submission> ",
        "# \0 ",
        "\r",
    ]
)
FILES = st.dictionaries(
    st.sampled_from(NAMES),
    st.tuples(st.lists(LINES, max_size=4), st.sampled_from(["utf-8", "utf-8", "utf-16", "binary"])),
    max_size=4,
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(before=FILES, after=FILES, route=st.sampled_from(["tree", "index", "commit", "pipe"]))
def test_every_changed_line_reaches_each_voter_or_its_file_is_left_out(project, server, before, after, route):
    marks = {}

    def write(files, version):
        for name in set(os.listdir()) - {".git"}:
            (shutil.rmtree if os.path.isdir(name) else os.remove)(name)
        for name, (lines, form) in files.items():
            own = [f"{version}_{NAMES.index(name)}_{number}()" for number in range(len(lines))]
            marks.update(dict.fromkeys(own, name))
            text = "\n".join(map(str.__add__, lines, own))
            project.write({name: PROGRAM + text.encode() if form == "binary" else text.encode(form)})

    write(before, "old")
    project.commit({})
    write(after, "new")
    project.write({"main.py": "changed()\n"})
    if route != "tree":
        project.git("add", "--all")
    if route == "commit":
        project.commit({})
    arguments = {"tree": ["--diff"], "index": ["--staged"], "commit": ["--diff", "HEAD^!"], "pipe": []}[route]
    earlier = len(server.calls())

    piped = project.git("diff", "--cached") if route == "pipe" else None
    result = allheard("review", *arguments, "--json", input=piped)

    left_out, prompts = unread(result), [call.prompt for call in server.calls()[earlier:]]
    assert (len(prompts), result.code) == (4, 4 if any(left_out.values()) else 0)
    for mark, name in marks.items():
        assert name in left_out or all(mark in prompt for prompt in prompts), name


def test_a_review_knows_what_it_is_about(project, server):
    base = project.git("rev-parse", "HEAD").strip()
    project.git("checkout", "-qb", "retry")
    project.write({"pay.py": "charge_twice()\n"})
    project.git("commit", "-qam", "Retry a failed charge")
    head, about = (
        project.git("rev-parse", "HEAD").strip(),
        "Bill once, with sk-proj-Abc123def456ghi789jkl012mno.",
    )

    shown = allheard("review", "--diff", "main...HEAD", "--about", about, "--json").json

    assert shown["change"] == {"repository": "shop", "branch": "retry", "base": base, "head": head}
    assert (shown["title"], shown["about"]) == ("Retry a failed charge", "Bill once, with [redacted].")
    assert all(shown["about"] in call.prompt for call in server.calls())
    plan = allheard("review", "pay.py", "--diff", "main", "--title", "The plan", "--json").json
    assert (plan["title"], plan["about"], plan["change"]) == ("The plan", None, None)
