"""From text to lines, without a screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.tui.dashboard.reading import layout
from allheard.tui.dashboard.reading.layout import PageLayout
from allheard.tui.dashboard.reading.page import Block, prose

PARTS = [
    "word ",
    "漢字",
    "\n",
    "\n\n",
    "```",
    "```py\n",
    "- ",
    "1. ",
    "> ",
    "# ",
    "**",
    "`",
    "|a|b|\n|-|-|\n",
    "\t",
]
PARTS += ["[x](y)", "![x](y)", "<b>", "&#x202e;", "\x1b[2J", "~~", "    ", "x" * 700, "---\n"]


def laid_out(block, width=40):
    page = PageLayout()
    page.resize(width, 0)
    page.show([block])
    return page


def lines_of(page):
    page.settle(0, 10**6)
    return [page.line(y) for y in range(page.height)]


def texts(text, width=40):
    return [line.plain.rstrip() for line in lines_of(laid_out(prose(text), width))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Title\n\nSome **bold** `code`.", ["Title", "", "Some bold code."]),
        ("3. a\n4. b\n   - c\n\nEnd", ["3. a", "4. b", "   • c", "", "End"]),
        ("42.", ["42."]),
        ("__next__ in __init__.py, a*b*c, *so*", ["__next__ in __init__.py, a*b*c, so"]),
        ("|a|\n|-|\n|`b|c`|", ["|a|", "|-|", "|`b|c`|"]),
        (">" * 25 + "deep", [">" * 25 + "deep"]),
        ("> said\n>\n> more", ["│ said", "│", "│ more"]),
        ("```\n**as is**\n```", ["▏ **as is**"]),
        ("[words](https://a.example/b) <i>x</i>", ["words (https://a.example/b) <i>x</i>"]),
        ("[1]: https://a.example", ["[1]: https://a.example"]),
        ("|a|b|\n|-|-|\n|漢|22|", ["a   b", "──  ──", "漢  22"]),
    ],
)
def test_markdown_is_formatted_and_nothing_is_hidden(text, expected):
    assert texts(text) == expected


@given(st.lists(st.sampled_from(PARTS), max_size=40), st.integers(12, 60))
def test_any_text_fits_the_width_and_streams_to_the_same_lines(parts, width):
    text = "".join(parts)
    growing = laid_out(prose(""), width)
    for end in (len(text) // 3, len(text) // 2, len(text)):
        growing.show([prose(text[:end])])
        lines = lines_of(growing)
    assert [line.plain.rstrip() for line in lines] == texts(text, width)
    assert all(line.cell_length <= width and line.plain.isprintable() for line in lines)


def test_a_code_block_stays_code_across_pieces():
    code = [f"# line {number}" if number % 9 else "" for number in range(1, 2001)]
    assert texts("```\n" + "\n".join(code) + "\n```\n\n# After") == [
        *(f"▏ {line}".rstrip() for line in code),
        "",
        "After",
    ]


@pytest.mark.parametrize("kind", ["markdown", "plain"])
def test_a_line_of_200_kb_keeps_every_character(kind):
    text = "漢字x" * 29_000
    lines = lines_of(laid_out(Block(text, kind), 120))
    assert "".join(line.plain for line in lines) == text
    assert max(line.cell_length for line in lines) == 120


def test_of_a_huge_answer_only_the_view_and_the_growing_tail_are_rendered(monkeypatch):
    rendered, render = [], layout.markdown_lines
    monkeypatch.setattr(
        layout, "markdown_lines", lambda text, width: rendered.append(text) or render(text, width)
    )
    text = "A paragraph of some length, with **stress** in it.\n\n" * 40_000 + "The end"
    page = laid_out(prose(text))
    page.settle(page.height, 30)
    assert page.line(page.height - 1).plain == "The end"
    assert sum(map(len, rendered)) < 5000

    rendered.clear()
    page.show([prose(f"{text} is near")])
    page.settle(page.height, 30)
    assert page.line(page.height - 1).plain == "The end is near"
    assert len(rendered) == 1 and len(rendered[0]) < 1000
