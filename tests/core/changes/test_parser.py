import random

import pytest

from allheard.core.changes.diff import Line, parse_diff

PATCH = """\
From 1a2b Mon Sep 17 00:00:00 2001
Subject: Retry

diff --git a/src/pay.py b/src/pay.py
index 1..2 100755
--- a/src/pay.py
+++ b/src/pay.py
@@ -4,3 +4,3 @@ def pay():
 one

--- two
+++ three
@@ -20 +20,2 @@
-last
\\ No newline at end of file
+diff --git a/x b/x
+end
-- \n2.39.5
"""


def test_a_patch_keeps_its_paths_numbers_and_the_text_around_it():
    diff = parse_diff(PATCH)
    (file,) = diff.files
    assert (file.path, file.status, file.mode) == ("src/pay.py", "modified", "100755")
    assert (file.added, file.removed, file.hunks[0].heading) == (3, 2, "def pay():")
    assert [line for hunk in file.hunks for line in hunk.lines()] == [
        Line(" ", 4, 4, "one"),
        Line(" ", 5, 5, ""),
        Line("-", 6, None, "-- two"),
        Line("+", None, 6, "++ three"),
        Line("-", 20, None, "last"),
        Line("+", None, 20, "diff --git a/x b/x"),
        Line("+", None, 21, "end"),
    ]
    assert all(hunk.sound for hunk in file.hunks)
    assert file.before.endswith("Retry\n\n") and diff.after == "-- \n2.39.5\n"


@pytest.mark.parametrize(
    ("header", "identity"),
    [
        ("diff --git a/a b/c b/a b/c\nold mode 100644\nnew mode 100755\n", ("a b/c", "a b/c", "modified")),
        ('diff --git "a/\\303\\251\\t" "b/\\303\\251\\t"\nnew file mode 100644\n', ("é\t", "é\t", "added")),
        (
            "diff --git a/x b/y z\nsimilarity index 90%\nrename from x\nrename to y z\n",
            ("y z", "x", "renamed"),
        ),
        ("diff --git i/d/x w/d/x\n--- i/d/x\n+++ w/d/x\n", ("d/x", "d/x", "modified")),
        ("diff --git a/x a/x\n--- /dev/null\n+++ a/x\n", ("a/x", "a/x", "added")),
        ("diff --git a/x y b/x y\n--- a/x y\t\n+++ /dev/null\n", ("x y", "x y", "deleted")),
        ("diff -ru old/x new/x\n--- old/x\t2026-01-01\n+++ new/x\t2026-01-02\n", ("x", "x", "modified")),
        ("diff --git a/.env b/.env \r\n--- a/.env \r\n+++ b/.env \r\n", (".env", ".env", "modified")),
        ("diff --git a/x  b/x \n--- a/x \t\n+++ b/x \t\n", ("x ", "x ", "modified")),
        ("--- x.orig\n+++ x\n", ("x", "x.orig", "modified")),
        ("--- /dev/null\n+++ b/x\n", ("x", "x", "added")),
        ("diff --cc x\nindex 1,2..3\n--- a/x\n+++ b/x\n", ("x", "x", "modified")),
        ("Binary files old/x and new/x differ\n", ("x", "x", "modified")),
        ("Submodule lib/x 1234567..89abcde:\n", ("lib/x", "lib/x", "modified")),
    ],
)
def test_paths_are_read_as_each_program_writes_them(header, identity):
    (file,) = parse_diff(header + "@@ -1 +1 @@\n-a\n+b\n").files
    assert (file.path, file.old_path, file.status) == identity
    assert file.added == 1


def test_a_merge_has_a_sign_for_each_parent():
    (file,) = parse_diff("diff --cc x\n--- a/x\n+++ b/x\n@@@ -1,2 -1,2 +1,2 @@@\n  a\n- b\n -c\n++d\n").files
    lines = [(line.sign, line.new, line.text) for line in file.hunks[0].lines()]
    assert lines == [(" ", 1, "a"), ("-", None, "b"), ("-", None, "c"), ("+", 2, "d")]


@pytest.mark.parametrize("body", ["-a\n+b\n+c\n", "+c\n", "[-a-]{+c+}\n"])
def test_a_hunk_with_wrong_counts_keeps_its_lines_and_takes_no_other_file(body):
    first, second = parse_diff(f"--- x\n+++ x\n@@ -1 +1 @@\n{body}--- y\n+++ y\n@@ -1 +1 @@\n-a\n+b\n").files
    assert (first.hunks[0].body, first.hunks[0].sound, second.path) == (body, False, "y")


def test_no_text_is_lost_however_a_patch_is_damaged():
    chance, rows = random.Random(1), PATCH.splitlines(keepends=True)
    for _ in range(500):
        text = "".join(row for row in rows * 2 if chance.random() < 0.85)[: chance.randrange(200, 600)]
        assert str(parse_diff(text)) == text
