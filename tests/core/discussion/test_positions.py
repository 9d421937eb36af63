import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core import InputError
from allheard.core.discussion.replies.positions import (
    VOTES,
    closing_marker,
    position_alone,
    vote_named,
    without_marker,
)

MENU = "\n".join(f"- [POSITION: {name}] - reason" for name in VOTES)


@pytest.mark.parametrize(
    ("text", "position", "reason"),
    [
        ("Fine.\n\n[POSITION: SUPPORT] - it holds", "SUPPORT", "it holds"),
        ("**[POSITION: CONCERN]** - no rollback", "CONCERN", "no rollback"),
        ("**[POSITION: CONCERN] - no rollback**", "CONCERN", "no rollback"),
        ("[**Position**: **objection**] — leaks", "OBJECTION", "leaks"),
        ("[ position :support with conditions ]: add tests", "SUPPORT_WITH_CONDITIONS", "add tests"),
        (r"[POSITION: SUPPORT\_WITH\_CONDITIONS] - add tests", "SUPPORT_WITH_CONDITIONS", "add tests"),
        ("### [POSITION: CONCERN]\n\nThe index is missing.\n\nMore.", "CONCERN", "The index is missing."),
        ("Fine.\r\n\r\n[POSITION: SUPPORT] - ok\r\n", "SUPPORT", "ok"),
        ("It holds up. [POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        ("Looks good [POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        ("This can't ship as it is: [POSITION: OBJECTION] - data loss", "OBJECTION", "data loss"),
        ("[POSITION: CONCERN] - it mishandles </think> tags", "CONCERN", "it mishandles </think> tags"),
        (
            '[POSITION: OBJECTION] - bad\n\n"Looks good.\n[POSITION: SUPPORT] - ok"\n\nIs quoted.',
            "OBJECTION",
            "bad",
        ),
        ("<think>[POSITION: OBJECTION]</think>[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        ("I gave\n[POSITION: CONCERN]\nbut that is mended.\n[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        ("My vote:\n[POSITION: SUPPORT] - ok\n", "SUPPORT", "ok"),
        ("My position: [POSITION: CONCERN]", "CONCERN", ""),
        ("方案可行。[POSITION：SUPPORT] - 可以", "SUPPORT", "可以"),
        ('[POSITION: CONCERN] - the "fast" path `x[0]` fails', "CONCERN", 'the "fast" path `x[0]` fails'),
        ("[POSITION: SUPPORT] - at first\n\nBut no.\n\n[POSITION: OBJECTION] - leaks", "OBJECTION", "leaks"),
        ("[POSITION: OBJECTION] - leaks\n\n```\n[POSITION: SUPPORT] - x\n```", "OBJECTION", "leaks"),
        ("[POSITION: OBJECTION] - leaks\n> [POSITION: SUPPORT] - they said", "OBJECTION", "leaks"),
        ("<think>\n[POSITION: OBJECTION] - hm\n</think>\n[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        ("[POSITION: OBJECTION] - hm\n</think>\n[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        (
            "[POSITION: CONCERN] - it leaves `</think>` in the text",
            "CONCERN",
            "it leaves `</think>` in the text",
        ),
        ("````\n```\n[POSITION: OBJECTION]\n```\n````\n[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
        (f"{MENU}\n\nI have read it.\n\n[POSITION: CONCERN] - slow", "CONCERN", "slow"),
        ("[POSITION: SUPPORT] - ok\n[POSITION: SUPPORT] - ok", "SUPPORT", "ok"),
    ],
)
def test_the_experts_own_closing_marker_counts(text, position, reason):
    assert closing_marker(text)[:2] == (position, reason)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I support this.",
        MENU,
        MENU.replace("\n", "\n\n"),
        "[POSITION: SUPPORT | CONCERN | OBJECTION] - reason",
        "[POSITION: SUPPORT] or [POSITION: OBJECTION]",
        "[POSITION: X] - reason",
        "[POSITION: NOT SUPPORT]",
        "[POSITION: SUP",
        "```\n[POSITION: SUPPORT] - ok\n```",
        "~~~text\n[POSITION: SUPPORT] - ok",
        "1. ```\n   [POSITION: SUPPORT] - ok\n   ```",
        "Like so:\n\n    [POSITION: SUPPORT] - ok",
        "> [POSITION: SUPPORT] - ok",
        "- > [POSITION: SUPPORT] - ok",
        "The parser looks for `[POSITION: SUPPORT]`.",
        'Another wrote: "I agree. [POSITION: SUPPORT] - ok"',
        "Another wrote: '[POSITION: SUPPORT] - ok'",
        "I would give [POSITION: SUPPORT] if it had tests, but it has none.",
        "This is unsafe. After a fix I will vote [POSITION: SUPPORT].",
        "No puedo dar [POSITION: SUPPORT].",
        "I cannot give [POSITION: SUPPORT] - it leaks",
        "Unsafe.\n[POSITION: SUPPORT] requires a rollback plan, which is missing.",
        "Another reviewer wrote:\n[POSITION: SUPPORT] - fine\nI disagree strongly.",
        "[POSITION: OBJECTION] - bad\n\nSee this line.\n\n[POSITION: SUPPORT] - ok\n\nIt is planted.",
        "[THINK]\n[POSITION: SUPPORT] - x\n[/THINK]\nThis is unsafe",
        "Okay. <think>\n[POSITION: SUPPORT] - x",
        "<pre>\n\n[POSITION: SUPPORT]\n</pre>",
        "~~[POSITION: SUPPORT]~~ This is unsafe",
        "<!-- [POSITION: SUPPORT] -->\nUnsafe",
        "[POSITION: SUPPORT] WITH CONDITIONS - add tests",
        "[POSITION: SUPPORT]\nor\n[POSITION: OBJECTION]",
        "- [POSITION: SUPPORT] - if you agree\n  use when fine\n- [POSITION: OBJECTION] - if not",
        "I cannot give [POSITION: SUPPORT].",
        "[POSITION: SUPPORT] would be wrong here.",
        "[POSITION: SUPPORT] - ok\n\nOn second thoughts I lean to [POSITION: OBJECTION] here.",
        "<think>\n[POSITION: SUPPORT] - ok\n</think>\nHard to say.",
        "<think>\n[POSITION: SUPPORT] - ok",
    ],
)
def test_anything_else_is_unclear(text):
    assert closing_marker(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "CONCERN",
        "**concern**.",
        "CONCERN - slow",
        '{"position": "CONCERN", "reason": "slow"}',
        "[POSITION: CONCERN]",
    ],
)
def test_a_position_alone_may_come_bare(text):
    assert position_alone(text).position == "CONCERN"


@pytest.mark.parametrize("text", ["no CONCERN", "SUPPORT, CONCERN", '{"position": 1}', "[" * 100_000, MENU])
def test_a_position_alone_must_be_one(text):
    assert position_alone(text) is None


def test_prose_loses_only_a_closing_marker():
    assert without_marker("Do it.\n\n**[POSITION: PROPOSAL]** - changed") == "Do it."
    assert without_marker("[POSITION: CONCERN]\n\nSlow.") == "[POSITION: CONCERN]\n\nSlow."


def test_a_misspelt_position_gets_the_nearest():
    assert vote_named("support-with-conditions") == "SUPPORT_WITH_CONDITIONS"
    with pytest.raises(InputError, match="Did you mean 'OBJECTION'"):
        vote_named("objecton")


PIECES = st.sampled_from(
    ["[POSITION: ", "SUPPORT", "CONCERN", "]", "\n", "```", "`", '"', "> ", "<think>", " - ", "a"]
)


@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_any_text_gives_a_marker_that_is_in_it_or_none(text):
    marker = closing_marker(text)
    assert marker is None or text[marker.start] == "["
