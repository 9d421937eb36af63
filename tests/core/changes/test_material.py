import random
import re

import pytest

from allheard.core.changes.material import around, files_of, in_parts, legend, numbered

DIFF = """\
commit 1a2b3c4

    Retry

diff --git a/old.py b/pay.py
old mode 100644
new mode 100755
rename from old.py
rename to pay.py
--- a/old.py
+++ b/pay.py
@@ -9,3 +9,3 @@ def pay():
 one
-    two
+    three
 \n@@ -40 +40 @@
-last
\\ No newline at end of file
+last
diff --git a/b.bat b/b.bat
new file mode 100644
--- /dev/null
+++ b/b.bat
@@ -0,0 +1 @@
+echo\r
-- \n2.39.5
"""


def new_file(path, lines, start=1):
    return f"--- a/{path}\n+++ b/{path}\n" + hunk(lines, start)


def hunk(lines, start):
    return f"@@ -0,0 +{start},{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def test_a_diff_is_numbered_by_its_new_lines():
    assert numbered(DIFF) == (
        "commit 1a2b3c4\n\n    Retry\n\n"
        "\n## pay.py (renamed from old.py, now executable)\n"
        "@@ def pay():\n9  one\n -     two\n10+     three\n11\n"
        "@@\n  - last\n40+ last\n\\ The old file ends without a line feed.\n"
        "\n## b.bat (new)\n@@\n1+ echo\n-- \n2.39.5\n"
    )


def test_prose_is_one_file_even_if_it_quotes_a_diff():
    text = "A plan:\n\n" + new_file("a.py", ["x"])
    assert numbered(text) == "1  A plan:\n2\n3  --- a/a.py\n4  +++ b/a.py\n5  @@ -0,0 +1,1 @@\n6  +x\n"
    assert [file.path for file in files_of(text, "plan.md")] == ["plan.md"]
    assert legend(text) != legend(DIFF)


def test_parts_split_between_files_then_hunks_then_lines():
    text = new_file("a", ["a" * 40]) + new_file("b", ["b" * 40]) + hunk(["c" * 40], 9)
    text += new_file("d", ["d" * 40] * 2) + hunk(["e" * 40] * 3, 9)
    shapes = [re.findall(r"## (\w)|(\d+)\+", part) for part in in_parts(text, 110)]
    assert [" ".join(map("".join, shape)) for shape in shapes] == ["a 1", "b 1 9", "d 1 2", "d 9 10", "d 11"]


@pytest.mark.parametrize("seed", range(30))
def test_every_line_is_in_exactly_one_part_under_its_file_and_number(seed):
    chance = random.Random(seed)
    files = {
        f"f{number}": ["é" + "x日" * chance.choice((0, 3, 20, 300)) for _ in range(chance.randrange(1, 20))]
        for number in range(chance.randrange(1, 6))
    }
    limit, read = chance.randrange(100, 2000), {}
    for part in in_parts("".join(new_file(*file) for file in files.items()), limit):
        assert len(part.encode()) <= limit
        for section in part.split("\n## ")[1:]:
            for number, run in re.findall(r"^(\d+)\+ (.*)", section, re.MULTILINE):
                place = section.split()[0], int(number)
                read[place] = read.get(place, "") + run
    assert read == {(path, n): line for path, lines in files.items() for n, line in enumerate(lines, 1)}


def test_around_gives_whole_hunks_and_narrows_them_evenly():
    assert around(DIFF, [("pay.py", 10), ("other.py", 1)], 999).endswith("10+     three\n11\n")
    assert "40+" in around(DIFF, [("pay.py", None)], 999)
    text = "".join(f"w{number}\n" for number in range(1, 1001))
    assert around(text, [("", 100), (None, 900)], 70) == (
        "99  w99\n100  w100\n101  w101\n@@\n899  w899\n900  w900\n901  w901\n"
    )
    assert len(around("é" * 999, [("", 1)], 50).encode()) <= 50


def test_an_overlong_line_leaves_room_for_the_other_places():
    text = new_file("a.js", ["x" * 5000]) + new_file("b.py", ["fault()"])
    assert "## b.py\n@@\n1+ fault()\n" in around(text, [("a.js", 1), ("b.py", 1)], 300)


def test_a_binary_file_is_called_one():
    assert numbered("Binary files a/x and b/x differ\n") == "\n## x (binary, and not shown)\n"
