import os
import re

import pytest

from allheard.core.changes.change import Change
from allheard.core.changes.diff import parse_diff
from allheard.core.changes.titles import title_of
from allheard.core.errors import InputError
from allheard.core.evidence import documents
from allheard.core.evidence.exclusions import IGNORED, KEYS, LEADS_OUTSIDE, MEDIA


def diff_of(project, revision, **options):
    texts, left_out = project.gather(diff=revision, **options)
    (text,) = texts.values()
    return text, left_out


def added(project, revision, **options):
    return re.findall(r"^\+(\w.*)", diff_of(project, revision, **options)[0], re.MULTILINE)


def test_uncommitted_changes_are_a_patch_that_git_can_take_back(project):
    project.commit({"a.txt": "one\n", "gone.txt": "gone\n", "same.txt": "same\n", 'é "q".txt': "x\n"})
    project.write({"a.txt": "one\ndiff --git a/.env b/.env\n", "staged.txt": "staged\n", 'é "q".txt': "y\n"})
    project.git("add", "staged.txt")
    project.write({"new/b.txt": "new\nlines\n", "no-end.txt": "last", "same.txt": "same\n"})
    (project.root / "gone.txt").unlink()
    text, left_out = diff_of(project, "", base="new")
    assert not left_out and "same.txt" not in text
    assert project.gathered.documents[0].kind == "diff"
    project.write({"../patch": text})
    project.git("apply", "--reverse", "../patch")
    project.git("add", "--all")
    assert project.git("status", "--porcelain") == ""


def test_revisions_and_ranges(project):
    project.commit({"root": "root\n"})
    project.git("branch", "side")
    project.commit({"on-main": "main\n"})
    project.git("switch", "-q", "side")
    project.commit({"on-side": "side\n"})
    project.write({"untracked": "untracked\n"})
    assert added(project, "HEAD~1") == ["side", "untracked"]
    assert added(project, "side..main") == ["main"]
    assert added(project, "main^!") == ["main"]
    assert added(project, "main~1^!") == ["root"]
    assert added(project, "main...") == ["side"]
    assert "on-main" not in diff_of(project, "main...side")[0]


def test_a_repository_without_commits(project):
    project.git("init", "-q")
    project.write({"a.txt": "first\n"})
    assert added(project, "") == ["first"]


@pytest.mark.parametrize("committed", [False, True])
def test_a_diff_lists_all_that_it_leaves_out(project, committed):
    project.commit({".gitignore": "dist/\n", "ü/.env": "A=hidden\nB=2\nC=3\n", "old.key": "hidden key\n"})
    project.git("mv", "old.key", "harmless.txt")
    project.write({"ü/.env": "A=hidden too\n", "dist/a.js": "built", "dist/b.js": "built", "logo.png": b"\0"})
    project.write({"tab\t.pem": "hidden", "app.py": f"key = 'ghp_{'aB3' * 12}'\n"})
    (project.root / "out").symlink_to("../outside.txt")
    if committed:
        project.commit({})
    text, left_out = diff_of(project, "HEAD~1..HEAD" if committed else "")
    assert "+key = '[redacted]'" in text and "hidden" not in text and "outside" not in text
    assert ("built" in text) == committed, "ignore rules apply to untracked files only"
    assert left_out == {
        **dict.fromkeys(["ü/.env", "harmless.txt", "tab .pem"], KEYS),
        **({} if committed else {"dist/": IGNORED}),
        "logo.png": MEDIA,
        "out": LEADS_OUTSIDE,
    }


def test_bad_diffs_are_explained(project, tmp_path):
    with pytest.raises(InputError, match="not in a git repository"):
        project.gather(diff="")
    project.commit({"a.txt": "one\n", ".gitignore": "*.log"})
    project.write({"run.log": "ignored"})
    for revision in ("", "HEAD..HEAD"):
        with pytest.raises(InputError, match="is empty"):
            project.gather(diff=revision)
    options = (f"--output={tmp_path / 'written'}", "--all", "HEAD --all")
    for revision in ("nope", "HEAD~9", "a.txt", "HEAD:a.txt", "0" * 40, "^HEAD", "HEAD..no", "a\0", *options):
        with pytest.raises(InputError, match="Unknown revision"):
            project.gather(diff=revision)
    assert not (tmp_path / "written").exists()
    project.write({".env": "A=1"})
    with pytest.raises(InputError, match=r"Nothing is left to read in the diff \(.env"):
        project.gather(diff="")


def test_no_command_from_the_repositorys_config_runs(project, tmp_path):
    project.commit({"a.txt": "one\n", "b.md": "one\n", "c.py": "one\n"})
    ran = tmp_path / "ran"
    script = tmp_path / "script"
    script.write_text(f"#!/bin/sh\necho $0 >> {ran}\nexit 1\n")
    script.chmod(0o755)
    project.write({".git/info/attributes": "*.txt diff=x filter=x\n*.md filter=Y.z\n"})
    keys = "diff.external diff.x.command diff.x.textconv filter.x.clean filter.Y.z.process core.fsmonitor"
    for key in keys.split():
        project.git("config", key, str(script))
    project.git("config", "filter.x.required", "true")
    project.write({"a.txt": "two\n", "b.md": "three\n"})
    project.write({"c.py": "four\n"})
    assert added(project, "") == ["four"]
    assert project.gather(".")[0]["a.txt"] == "two\n"
    assert not ran.exists()


def test_a_confined_diff_shows_nothing_outside(project):
    project.commit({"in/a.txt": "one\n", "b.txt": "outside\n", "moved.txt": "moved\n" * 9})
    project.write({"in/a.txt": "inside\n", "b.txt": "outside too\n", "new.txt": "outside", ".env": "A=1"})
    confined = {"base": "in", "confine_to": project.root / "in"}
    assert added(project, "", **confined) == ["inside"]
    assert project.gathered.left_out == ()
    with pytest.raises(InputError, match="Unknown revision"):
        project.gather(diff="HEAD:b.txt..HEAD:moved.txt", **confined)
    with pytest.raises(InputError, match="is outside"):
        project.gather(diff="", confine_to=project.root / "in")


def test_a_confined_diff_takes_a_worktree_but_no_borrowed_history(project, tmp_path):
    project.commit({"a.txt": "outside\n"})
    project.git("worktree", "add", "-q", "../tree")
    project.write({"../tree/a.txt": "inside\n", "../fake/.git": f"gitdir: {project.root}/.git\n"})
    assert added(project, "", base="../tree", confine_to=tmp_path / "tree") == ["inside"]
    with pytest.raises(InputError, match="is kept outside"):
        project.gather(diff="", base="../fake", confine_to=tmp_path / "fake")


def test_a_large_diff_is_refused(project, monkeypatch):
    project.commit({"a.txt": "one\n"})
    project.write({"new.txt": "a" * 9000})
    os.truncate(project.root / "new.txt", 1024**3)
    with pytest.raises(InputError, match="over the limit"):
        project.gather(diff="")
    (project.root / "new.txt").unlink()
    monkeypatch.setattr(documents, "EVIDENCE_BYTES", 1000)
    project.write({"a.txt": "line\n" * 50_000})
    with pytest.raises(InputError, match="over the limit"):
        project.gather(diff="")


def test_a_staged_line_that_is_undone_is_named_and_staged_reviews_the_index(project, monkeypatch):
    project.commit({"a.txt": "one\n", "b.txt": "one\n"})
    project.write({"a.txt": "one\nstaged\n", "b.txt": "one\nkept\n"})
    project.git("add", "--all")
    project.write({"a.txt": "one\n", "b.txt": "one\nkept\nlater\n"})
    assert added(project, "") == ["kept", "later"]
    assert project.gathered.warnings[0].startswith("Staged lines of a.txt are undone")
    assert added(project, "", staged=True) == ["staged", "kept"]
    project.write({"b.txt": "one\n"})
    with pytest.raises(InputError, match="--staged") as refusal:
        project.gather(diff="")
    assert not isinstance(refusal.value, documents.NothingToRead)

    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index.lock")  # This is how `git commit -a` calls a hook.
    project.write({"a.txt": "one\nall\n"})
    project.git("add", "--all")
    assert added(project, "", staged=True) == ["all"]


def test_a_branch_that_is_behind_and_a_file_from_another_day_get_a_word(project):
    project.commit({"app.py": "one\n", "same.py": "same\n"})
    project.git("branch", "side")
    project.commit({"teammate.py": "new\n"})
    project.git("switch", "-q", "side")
    project.commit({"app.py": "two\n"})
    for revision, warned in (("main", True), ("main..HEAD", True), ("main...HEAD", False), ("HEAD~1", False)):
        project.gather(diff=revision)
        assert any("--diff main...HEAD" in each for each in project.gathered.warnings) == warned
    os.utime(project.root / "same.py", (1, 1))
    texts, _ = project.gather("app.py", "same.py", diff="HEAD~1^!")
    assert list(texts)[1:] == ["app.py (as it is today, not as in the diff)", "same.py"]
    assert project.gathered.warnings == (
        "Sent as it is today, which is not the version in the diff: app.py.",
    )


def test_a_clone_that_lacks_something_says_how_to_get_it(project):
    project.commit({"a.txt": "one\n"})
    project.git("switch", "-q", "-c", "side")
    project.commit({"a.txt": "two\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    clones = {
        "shallow": ["--depth=1"],
        "both": ["--depth=1", "--no-single-branch"],
        "thin": ["--filter=blob:none"],
    }
    for name, options in clones.items():
        project.git("clone", "-q", *options, project.root.as_uri(), f"../{name}")
    for clone, revision, advice in (
        ("shallow", "HEAD^!", "shallow.*git fetch --unshallow"),
        ("shallow", "HEAD~1", "shallow.*git fetch --unshallow"),
        ("both", "origin/main...HEAD", "shallow.*git fetch --unshallow"),
        ("shallow", "origin/main...HEAD", "git fetch --unshallow origin main:refs/remotes/origin/main"),
        ("thin", "main...HEAD", r"Use --diff origin/main\.\.\.HEAD"),
        ("thin", "HEAD~1", "blobless.*git diff --stat"),
    ):
        with pytest.raises(InputError, match=advice) as refusal:
            project.gather(diff=revision, base=f"../{clone}")
    project.git("-C", "../thin", *str(refusal.value).split("`")[1].split()[1:])
    assert added(project, "HEAD~1", base="../thin") == ["two"]


def test_a_diff_says_what_it_is_about(project, monkeypatch):
    lines = "".join(f"{number}\n" for number in range(30))
    project.commit({"pay.py": lines})
    project.git("switch", "-q", "-c", "fix/retry")
    for message in ("Retry once\n\ndiff --git a/x b/x\n\nSigned-off-by: A <a@example.com>", "Log it"):
        project.write({"pay.py": lines + message[:3]})
        project.git("commit", "-q", "-a", "-m", message)
    base, head = project.git("rev-parse", "main", "HEAD").split()
    text, _ = diff_of(project, "main...HEAD")
    assert project.gathered.change == Change("project", "fix/retry", base, head, str(project.root))
    (file,) = parse_diff(text).files
    assert file.hunks[0].count(" ") == 10 and "    diff --git a/x" in file.before and "@" not in file.before
    assert title_of(text) == "Retry once (and 1 more commit)"
    assert title_of(diff_of(project, "HEAD^!")[0]) == title_of(project.git("show")) == "Log it"
    assert title_of(project.git("format-patch", "-1", "--stdout")) == "Log it"
    assert title_of(diff_of(project, "main^!")[0]) == "Change" and project.gathered.change.branch == "main"

    project.git("switch", "-q", "--detach")
    monkeypatch.setenv("GITHUB_HEAD_REF", "from-ci")
    project.write({"src/new.py": "one\n"})
    assert title_of(diff_of(project, "")[0]) == "Changes to new.py"
    assert project.gathered.change == Change("project", "from-ci", head, "", str(project.root))


def test_a_confined_diff_has_no_message_from_outside(project):
    project.commit({"in/a.txt": "one\n"})
    project.commit({"in/a.txt": "two\n"})
    project.write({"b.txt": "one\n"})
    project.git("add", "--all")
    project.git("commit", "-q", "-m", "Elsewhere")
    text, _ = diff_of(project, "HEAD~2..HEAD", base="in", confine_to=project.root / "in")
    assert "Change" in text and "Elsewhere" not in text
