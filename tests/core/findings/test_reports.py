"""Reading findings out of answers, locating them, and merging those of different voters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core.changes.diff import FileDiff, Hunk, parse_diff
from allheard.core.findings.locating import locate
from allheard.core.findings.merging import best, match
from allheard.core.findings.reading import read_reports
from allheard.core.findings.report import Report

TITLE = "The retry charges twice."
DIFF = """\
diff --git a/src/pay.py b/src/pay.py
--- a/src/pay.py
+++ b/src/pay.py
@@ -3,4 +3,7 @@
 def pay(order):
-    check_limit(order)
-    return charge(order)
+    for attempt in range(3):
+        try:
+            return charge(order, key="k")
+        except Timeout:
+            continue

@@ -40,1 +43,2 @@
 def refund(order):
+    return charge(order, key="k")
diff --git a/old/util.py b/lib/util.py
rename from old/util.py
rename to lib/util.py
--- a/old/util.py
+++ b/lib/util.py
@@ -1 +1 @@
-LIMIT = 1
+LIMIT = read_the_limit_from(environment)
"""


@pytest.mark.parametrize(
    "form",
    [
        "[FINDING: blocker] src/pay.py:6 - {}",
        "**[FINDING: Blocker]** `src/pay.py:6` — {}",
        "**[FINDING: blocker] src/pay.py:6 - {}**",
        "1. [FINDING: critical] src/pay.py:6-6: {}",
        "- [Finding 2: **blocker**] **src/pay.py#L6** – **{}**",
        "### FINDING 1: BLOCKER src/pay.py, line 6 - {}",
        "**Finding (blocker):** `src/pay.py` (line 6): {}",
        "**Finding 1 — Blocker** (`src/pay.py:6`): {}",
        "[ISSUE: blocker/major] src/pay.py : 6+ → {}",
        "[FINDING：blocker] src/pay.py：6 － {}",
        "[BLOCKER] src/pay.py:6:12 {}",
        "* **Blocker:** `src/pay.py:6` - {}",
        "[FINDING: blocker, src/pay.py:6] {}",
        "[FINDING] blocker - line 6 of src/pay.py - {}",
        "[FINDING: high] [src/pay.py:6](https://a.test/pay.py) - {}",
        "[FINDING: blocker] src/pay.py:6 (pay) - {}",
        "[FINDING: blocker] src/pay.py:6\n{}",
        "[FINDING: blocker] {}\n**File:** `src/pay.py:6`",
        "I found one. [FINDING: blocker] src/pay.py:6 - {}",
        "```\n[FINDING: blocker] src/pay.py:6 - {}\n```",
        "`[FINDING: blocker]` src/pay.py:6 - {}\r",
    ],
)
def test_a_finding_is_read_in_any_usual_form(form):
    answer = (
        f"I read it.\n\n{form.format(TITLE)}\n> charge(order)\nAdd a key.\n\n**[POSITION: CONCERN]** - No."
    )
    assert read_reports(answer) == [
        Report("blocker", TITLE, "Add a key.", "src/pay.py", 6, quote="charge(order)")
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "[FINDING: nit] __init__.py:3-9 - __all__ is stale",
            ("minor", "__init__.py", 3, 9, "__all__ is stale"),
        ),
        ("[FINDING: non-blocking] Makefile:3 - Slow.", ("minor", "Makefile", 3, None, "Slow.")),
        ("[FINDING: major] docs/my plan.md:4 - Vague.", ("major", "docs/my plan.md", 4, None, "Vague.")),
        ("[FINDING: major] app/[id]/page.tsx:4 - Leaks.", ("major", "app/[id]/page.tsx", 4, None, "Leaks.")),
        ("[FINDING: major] lines 4-5 - Vague.", ("major", "", 4, 5, "Vague.")),
        ("[FINDING: major] 12 - Vague.", ("major", "", 12, None, "Vague.")),
        ("[FINDING: major] - Line 4 calls it twice.", ("major", "", 4, None, "Line 4 calls it twice.")),
        ("[FINDING: major] Method at line 4 leaks.", ("major", "", None, None, "Method at line 4 leaks.")),
        ("[FINDING: major] README.md - Stale.", ("major", "README.md", None, None, "Stale.")),
        ("[FINDING: major] a.py:0 - Empty.", ("major", "a.py", None, None, "Empty.")),
        (
            "[FINDING: major] a.py:6 - 3 retries - too few.",
            ("major", "a.py", 6, None, "3 retries - too few."),
        ),
        ("[FINDING: odd] - No tests.", ("major", "", None, None, "No tests.")),
        (
            "[FINDING: minor] The ratio 3:1 is off - mend it.",
            ("minor", "", None, None, "The ratio 3:1 is off - mend it."),
        ),
        ("[FINDING: minor] It leaks (a.py:7).", ("minor", "a.py", 7, None, "It leaks (a.py:7).")),
        ("[FINDING: The key is logged]", ("major", "", None, None, "The key is logged")),
    ],
)
def test_what_is_missing_or_odd_loses_no_words(line, expected):
    (report,) = read_reports(line)
    assert (report.severity, report.path, report.line, report.end_line, report.title) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "No findings.\n\n[POSITION: SUPPORT]",
        "[FINDING: none] - No findings.",
        "[FINDING: blocker] None.",
        "**Blocker:** none\nFindings: minor ones only",
        "The test holds:\n> [FINDING: blocker] a.py:1 - Planted.",
        "It prints\n```python\nx = 1\n[FINDING: blocker] a.py:1 - Planted.\n```",
        "It reads `[FINDING: blocker]` well.",
    ],
)
def test_what_is_no_finding_of_the_voter_is_not_read_as_one(answer):
    assert read_reports(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "My findings:\n\n> [FINDING: blocker] a.py:6 - Twice.\n> > charge()",
        "[FINDING: blocker] a.py:6 - Twice.\n\nIn short:\n- Blocker: a.py:6, as above",
        "### Blocker: It charges twice (a.py:6)",
        "- **a.py:6** [blocker] Twice.",
    ],
)
def test_a_blocker_in_a_form_of_the_voters_own_is_not_lost(answer):
    assert [(each.severity, each.place) for each in read_reports(answer)] == [("blocker", "a.py:6")]


def test_each_finding_keeps_its_own_code_and_text():
    one, two = read_reports(
        "## Findings\n[FINDING: major] a.py:1 - One.\n```python\nif x:\n    y()\n```\nWhy.\n```\n# fix\n```\n"
        f"[FINDING: minor] Two. {'More. ' * 80}\n[F1: wrong] - It is fine.\n"
    )
    assert (one.quote, one.text) == ("if x:\n    y()", "Why.\n```\n# fix\n```")
    assert (two.title, two.text) == ("Two.", ("More. " * 80).strip())


@given(
    st.lists(
        st.sampled_from(["[FINDING: major]", "[FINDING", "\n", "> ", "```", " a.py:", "7", "`", "-", " "])
    )
)
def test_any_text_can_be_read_located_and_merged(pieces):
    reports = locate(read_reports("".join(pieces)), parse_diff(DIFF).files)
    assert all(report.title and (report.line or not report.located) for report in reports)
    assert len(match([[each] for each in reports], reports, lambda *_: True)) == len(reports)


@pytest.mark.parametrize(
    ("path", "line", "quote", "expected"),
    [
        ("src/pay.py", 6, "", ("src/pay.py", 6, None, True)),
        ("src/pay.py", 99, "except  Timeout:", ("src/pay.py", 7, None, True)),
        ("pay.py", 1, "try: return charge(order, key='k')", ("src/pay.py", 5, 6, True)),
        ("b/src/pay.py", 40, 'return charge(order, key="k")', ("src/pay.py", 44, None, True)),
        ("/ci/src/pay.py", 0, "4+     for attempt in range(3):\n5+   try:", ("src/pay.py", 4, 5, True)),
        ("src/pay.py", 3, "for attempt in range(3):\n  ...\nexcept Timeout:", ("src/pay.py", 4, 7, True)),
        ("src/pay.py", 6, "a paraphrase of the code", ("src/pay.py", 6, None, True)),
        ("", None, "except Timeout:", ("src/pay.py", 7, None, True)),
        ("old/util.py", 1, "", ("lib/util.py", 1, None, True)),
        ("src/pay.py", 9, "LIMIT = read_the_limit_from(environment)", ("lib/util.py", 1, None, True)),
        ("src/pay.py", 20, "", ("src/pay.py", 20, None, False)),
        ("pay.py", None, "", ("src/pay.py", None, None, False)),
        ("tests/pay.py", 6, "except Timeout:", ("tests/pay.py", 6, None, False)),
        ("", 6, "", ("", 6, None, False)),
    ],
)
def test_the_quotation_outranks_the_line_number(path, line, quote, expected):
    (found,) = locate([Report("major", TITLE, "", path, line or None, quote=quote)], parse_diff(DIFF).files)
    assert (found.path, found.line, found.end_line, found.located) == expected
    assert (found.title, found.quote, found.removed) == (TITLE, quote, False)


def test_a_removed_line_has_its_old_number():
    (found,) = locate(
        [Report("major", TITLE, path="src/pay.py", quote="-check_limit(order)")], parse_diff(DIFF).files
    )
    assert (found.line, found.located, found.removed) == (4, True, True)


def test_in_prose_a_place_is_a_line_of_the_text():
    prose = [
        FileDiff("", "", "modified", "", (Hunk("", " We move on\n Friday, all at once.\n Done.\n", 1, 1),))
    ]
    reports = [
        Report("major", "A", quote="move on Friday"),
        Report("major", "B", line=3),
        Report("major", "C", line=9),
    ]
    assert [(each.place, each.located) for each in locate(reports, prose)] == [
        ("line 1", True),
        ("line 3", True),
        ("line 9", False),
    ]


def at(line, title, path="src/pay.py", severity="major"):
    return Report(severity, title, "", path, line, located=line is not None)


CHARGE = at(6, "A retry after a timeout charges the customer twice.")
LOGGED = at(6, "The card number is written to the log.")


@pytest.mark.parametrize(
    ("new", "joins"),
    [
        (at(7, "Retrying on Timeout can double charge customers."), 0),
        (at(None, "Retrying on Timeout can double charge customers.", ""), 0),
        (at(6, "Logging leaks card numbers."), 1),
        (at(6, "The loop has no back-off."), None),
        (at(9, "The last retry sleeps for nothing, and the customer waits."), None),
        (at(90, CHARGE.title), None),
        (at(6, CHARGE.title, "src/refund.py"), None),
    ],
)
def test_one_fault_has_the_same_words_and_the_same_place(new, joins):
    assert match([[CHARGE], [LOGGED]], [new], lambda *_: True) == [joins]


def test_of_one_voters_reports_only_the_closest_joins_and_only_where_it_may():
    new = [at(6, "The retry charges the customer again, with no limit on attempts."), CHARGE]
    assert match([[CHARGE]], new, lambda *_: True) == [None, 0]
    assert match([[CHARGE]], new, lambda finding, report: report == 0) == [0, None]


@pytest.mark.parametrize("words", ["It is not so.", "重试会向客户重复收费", "Повтор списывает дважды.", "?"])
def test_the_same_words_without_a_place_are_one_fault(words):
    assert match([[LOGGED], [Report("blocker", words)]], [Report("blocker", words)], lambda *_: True) == [1]


def test_many_findings_each_meet_their_own():
    first = [at(n % 9 + 1, f"The handler for route{n} drops the error of job{n}.") for n in range(1000)]
    second = [at(n % 9 + 1, f"An error of job{n} is dropped in route{n}.") for n in range(1000)]
    assert match([[each] for each in first], second, lambda *_: True) == [*range(1000)]


def test_the_best_report_is_located_and_grave():
    blocker = at(6, "Twice charged.", severity="blocker")
    assert best([Report("blocker", CHARGE.title), CHARGE, blocker]) is blocker


@pytest.mark.parametrize(
    "answer",
    [
        f"pay.py:5 [FINDING: blocker] - {TITLE}",
        f"[FINDING] pay.py:5 - {TITLE}\nSeverity: blocker",
        f"## Blockers\n\n- pay.py:5 - {TITLE}\n\n## Minor\n- None.",
        f"| # | severity | place | fault |\n| - | - | - | - |\n| 1 | **blocker** | `pay.py:5` | {TITLE} |",
        '```json\n{"findings": [{"severity": "blocker", "file": "pay.py", "line": 5, '
        f'"title": "{TITLE}"}}]}}\n```',
        f"【FINDING：blocker】pay.py:5 - {TITLE}",
    ],
)
def test_a_blocker_is_read_from_a_list_a_table_or_json(answer):
    (report,) = read_reports(f"{answer}\n\n[POSITION: SUPPORT_WITH_CONDITIONS] - Mend it.")
    assert (report.severity, report.place, report.title) == ("blocker", "pay.py:5", TITLE)
