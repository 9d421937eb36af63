import pytest

from allheard.core.fences import code_blocks, marked_lines


@pytest.mark.parametrize(
    ("text", "bodies"),
    [
        ("a\n```py\nx\n```\nb\n~~~\ny\n~~~", ["x\n", "y\n"]),
        ("````\n```\nx\n```\n````", ["```\nx\n```\n"]),
        ("```\n~~~\n```py\n> ```\n```\r\n", ["~~~\n```py\n> ```\n"]),
        ("1. ```\n   x\n   ```\nb", ["   x\n"]),
        ("> ```\n> x\nb\n```\ny", ["> x\n", "y"]),
        ("```x``` is inline", []),
    ],
)
def test_a_block_ends_at_its_own_fence_or_with_what_holds_it(text, bodies):
    assert [text[block.body_start : block.body_end] for block in code_blocks(text)] == bodies


def test_fences_count_as_code():
    lines = marked_lines("a\n```\nx\n```\n~~~\n\n~~~\nb")
    assert [line for line, is_code in lines if not is_code] == ["a", "b"]
