from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core import FaultError
from allheard.core.discussion.replies.claims import UNSUPPORTED_MARK, mark_claims, unsourced
from allheard.core.discussion.replies.judgements import read_brief, read_claims, read_grades, read_score


@pytest.mark.parametrize(
    ("text", "score"), [("SCORE: 8", 8), ("## **Score:** 7.5/10\nWeak.", 7.5), ("Gut.\r\nscore: 9,5", 9.5)]
)
def test_a_score_as_models_write_it(text, score):
    assert read_score(text).score == score


@pytest.mark.parametrize("text", ["SCORE: <number>", "SCORE: 85", "SCORE: 100", "SCORE: 4/5", "It scores 9."])
def test_a_score_on_another_scale_is_no_score(text):
    with pytest.raises(FaultError):
        read_score(text)


def test_every_source_needs_its_grade():
    text = "- **[S1]**: B - official\nS2: **E** (a rumour)\nS9: A - invented"
    assert {n: grade.letter for n, grade in read_grades(text, [1, 2]).grades.items()} == {1: "B", 2: "E"}
    with pytest.raises(FaultError):
        read_grades(text, [1, 2, 3])
    with pytest.raises(FaultError):
        read_grades("S1: A rumour, so E", [1])


def test_a_claim_outweighs_the_word_none():
    assert read_claims("NONE.").unsupported == read_claims("UNSUPPORTED: none").unsupported == ()
    assert read_claims("NONE\n1. UNSUPPORTED: “It is fast.”").unsupported == ("It is fast.",)


def test_a_claim_is_mended_by_a_citation_in_its_sentence_or_by_its_removal():
    claims = ("It is **fast**.",)
    assert unsourced("It is\nfast. It is safe [S1].", claims) == claims
    assert unsourced("It is fast [S1].", claims) == unsourced("It is fast. [S1]", claims) == ()
    assert unsourced("It is safe.", claims) == ()


PIECES = st.sampled_from(
    ["SCORE: ", "SCOPE: OK", "BRIEF: INCOMPLETE", "S1: A", "UNSUPPORTED: ", "\n", "9", "a b", "."]
)
TEXTS = st.lists(PIECES | st.text(max_size=3)).map("".join)


@given(TEXTS)
def test_any_reply_is_a_judgement_or_a_fault(text):
    for read in (read_brief, read_claims, read_score, lambda text: read_grades(text, [1])):
        with suppress(FaultError):
            assert 0 <= (read(text).score or 0) <= 10


def test_a_claim_is_marked_where_it_stands_or_else_on_top():
    marked = mark_claims("It is fast. It is safe.", ("it is safe", "It costs nothing."))
    assert marked == f"It costs nothing. {UNSUPPORTED_MARK}\n\nIt is fast. It is safe {UNSUPPORTED_MARK}."
