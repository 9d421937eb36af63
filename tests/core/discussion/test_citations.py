import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core.discussion.replies import quotations
from allheard.core.discussion.replies.citations import (
    CITATION_RULE,
    check_citations,
    cited_sources,
    mark_citations,
)

SOURCES = {
    1: "The queue isn’t “durable”.\nIt lost 25% of\n   jobs in the ﬁrst exam-\nple, "
    "and 1.5 more in 2023 5 times.",
    2: 'diff --git a/a b/a\n+if jobs["id"]:\n+    run(jobs[0])\n+items = `ls`]\n',
    3: "Postgres is fast enough.",
}


def problems(text):
    return [(bad.problem, bad.source) for bad in check_citations(text, SOURCES)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Yes [S3]. And so[S1][S2].", {1, 2, 3}),
        ("[S1, S2] [S4; S5] [S6 and S7] [S8, 9]", {1, 2, 4, 5, 6, 7, 8, 9}),
        ("[S1-S3], [Source 5], [S7, p. 4], [S8: lines 10, 20]", {1, 2, 3, 5, 7, 8}),
        ('[S1: "S9 is next to S8, 7"; S2: “b”]', {1, 2}),
        ('[S1: "see "S9" here"]', {1}),
        ("an [S3 bucket], [S3-compatible], [1], [POSITION: SUPPORT]", set()),
        ("`a[S1]` and ``b[S2]` `` but [S3]", {3}),
        ("```py\na[S1]\n```\n[S2]\n- ~~~\n  [S3]\n  ~~~\n[S4]\n````\n```\n[S5]", {2, 4}),
        ("a stray ` before [S1]\nand ```[S2]``` then [S3]", {1, 3}),
        (CITATION_RULE, {3}),
    ],
)
def test_the_forms_that_models_write(text, numbers):
    assert cited_sources(text) == numbers


TRUE = [
    'isn\'t "durable"',
    "it lost 25% of jobs in the first example,",
    "The queue … 25% of jobs",
    "The queue [...] first example...",
    "It lost **25%** of jobs",
    "5 times",
]
FALSE = [
    "The queue is durable",
    "25% of jobs ... The queue",
    "5% of jobs",
    "It lost 2",
    "5 more",
    "in 20235 times",
]
FORMS = [
    '[S1: "{}"]',
    "[S1: “{}”]",
    "[S1, '{}']",
    '[S1 p. 2: "{}"]',
    '[S1: "{}", p. 2]',
    "“{}” [S1]",
    "*“{}”* ([S1])",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_quotation_must_be_in_its_source(form):
    assert [words for words in TRUE if problems(form.format(words))] == []
    for words in FALSE:
        assert problems(form.format(words)) == [("the quotation is not in it", 1)], words


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ('[S2: "if jobs["id"]: run(jobs[0])"]', []),
        ('[S2: "if jobs["id"]: stop()"]', [2]),
        ('[S2: "items = `ls`]"]', []),
        ('[S3: "fast enough", "Postgres is"]', []),
        ('[S3: "fast enough", "Postgres is slow"]', [3]),
        ('[S3: "fast enough"; S1: "fast enough"]', [1]),
        ('[S3: "far too slow]', [3]),
        ('It "is fast enough" [S1][S3].', []),
        ('It "is fast enough" [S1], it "is fast enough." [S3]', [1]),
        ('So-called "legacy" [S3], and "a b" or 5" [S3]', []),
    ],
)
def test_which_words_belong_to_which_source(text, wrong):
    assert problems(text) == [("the quotation is not in it", number) for number in wrong]


def test_bad_citations_are_marked_where_they_stand():
    text = 'Good [S3]. Bad [S1, S8, S9]. It "is too slow" [S3]. `[S7]`'
    bad = check_citations(text, SOURCES)
    assert [entry.citation for entry in bad] == ["[S1, S8, S9]", "[S1, S8, S9]", '"is too slow" [S3]']
    assert mark_citations(text, bad) == (
        "Good [S3]. Bad [S1, S8, S9] (⚠ S8: no such source) (⚠ S9: no such source). "
        'It "is too slow" [S3] (⚠ S3: the quotation is not in it). `[S7]`'
    )


def test_a_source_is_normalised_once_and_across_its_chunks(monkeypatch):
    sizes = []
    plain = quotations._plain
    monkeypatch.setattr(quotations, "_CHUNK", 8)
    monkeypatch.setattr(quotations, "_plain", lambda text: sizes.append(len(text)) or plain(text))
    assert problems(" ".join(FORMS[1].format(words) for words in TRUE)) == []
    assert sizes.count(len(SOURCES[1])) == 1


def test_quotations_past_the_limit_of_work_never_pass(monkeypatch):
    monkeypatch.setattr(quotations, "_SEARCHABLE", 30)
    assert problems('[S3: "slow"] [S3: "fast"]')[-1] == ("too many quotations to check", 3)


@given(
    st.lists(
        st.sampled_from(["[S1", "[S9]", "]", "[", ': "', '"', "“", "”", "`", "```", "\n", " a", "-S4", "…"])
    )
)
def test_marking_only_adds_marks(pieces):
    text = "".join(pieces)
    bad = check_citations(text, SOURCES)
    assert all(text[entry.start : entry.end] == entry.citation for entry in bad)
    assert re.sub(r" \(⚠ [^)]*\)", "", mark_citations(text, bad)) == text
