import subprocess

import pytest

from allheard.core.evidence.completing import complete_path, complete_revision


@pytest.mark.parametrize(
    ("typed", "whole"),
    [
        ("s", "src/"),
        ("a.md src/", "a.md src/app.py"),
        ("src/p", "src/pay.py"),
        ("src/.", "src/.hidden"),
        ("a.md ", None),
        ("my", None),
        ("nowhere/x", None),
        ("\0/x", None),
    ],
)
def test_the_last_path_completes(tmp_path, typed, whole):
    (tmp_path / "src").mkdir()
    for name in ("src/pay.py", "src/app.py", "src/.hidden", "my notes.md"):
        (tmp_path / name).touch()
    assert complete_path(typed, tmp_path) == whole


def test_each_end_of_a_range_completes(tmp_path):
    assert complete_revision("ma", tmp_path) is None
    git = ["git", "-C", tmp_path, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    for words in ("init -qb main", "commit -q --allow-empty -m First", "branch fix/retry", "tag v1.2"):
        subprocess.run([*git, *words.split()], check=True)
    typed = ("ma", "main...", "main..fi", "v1.", "zz")
    expected = ["main", "main...HEAD", "main..fix/retry", "v1.2", None]
    assert [complete_revision(each, tmp_path) for each in typed] == expected
