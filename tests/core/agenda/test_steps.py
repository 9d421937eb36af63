"""The order of an agenda's items, and how cycles are split."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allheard.core.agenda.items import Agenda, AgendaItem
from allheard.core.agenda.steps import steps_of
from allheard.core.errors import InputError


def agenda_of(after):
    items = (
        AgendaItem(id=str(name), question="Why?", after=tuple(map(str, each))) for name, each in after.items()
    )
    return Agenda(Path("agenda.toml"), 1, tuple(items))


def order_of(after):
    steps = steps_of(agenda_of(after))
    return [(step.name, [steps[number].name for number in step.after]) for step in steps]


def test_items_keep_the_order_of_the_file_but_follow_what_they_depend_on():
    assert order_of({"a": "", "b": "cc", "c": "a", "d": ""}) == [
        ("a", []),
        ("c", ["a"]),
        ("b", ["c"]),
        ("d", []),
    ]


def test_a_cycle_becomes_a_draft_the_others_and_the_final_version():
    assert order_of({"base": "", "a": ["base", "c"], "b": "a", "c": "b", "later": "a"}) == [
        ("base", []),
        ("a (draft)", ["base"]),
        ("b", ["a (draft)"]),
        ("c", ["b"]),
        ("a", ["a (draft)", "base", "c"]),
        ("later", ["a"]),
    ]


def test_the_item_that_lies_on_every_cycle_is_the_one_drafted():
    assert order_of({"a": "h", "b": "h", "h": "ab"})[0] == ("h (draft)", [])


def test_an_item_after_itself_is_drafted_once():
    assert order_of({"a": "a"}) == [("a (draft)", []), ("a", ["a (draft)"])]


def test_a_knot_that_one_draft_cannot_break_is_refused_by_name():
    with pytest.raises(InputError, match=r"a, b and c depend on each other in a cycle \(a -> b -> a"):
        order_of({"a": "bc", "b": "ac", "c": "ab", "free": ""})


def test_a_long_chain_and_a_long_cycle_need_no_recursion():
    size = 5000
    assert order_of({n: [n + 1] if n < size else [] for n in range(size + 1)})[0] == (str(size), [])
    # Every item but the last can be gone around.
    ring = {n: [n + 1, min(n + 2, size)] for n in range(size)} | {size: [0, 1]}
    assert order_of(ring)[0] == (f"{size} (draft)", [])


def reachable(after, node, without=None):
    seen, pending = set(), [node]
    while pending:
        new = set(after[pending.pop()]) - seen - {without}
        seen |= new
        pending += new
    return seen


@settings(max_examples=400)
@given(st.lists(st.lists(st.integers(0, 6), max_size=2), min_size=7, max_size=7))
def test_it_is_refused_exactly_when_no_single_draft_breaks_a_knot(lists):
    after = dict(enumerate(lists))
    knots = {frozenset(m for m in reachable(after, n) if n in reachable(after, m)) for n in after} - {
        frozenset()
    }
    if not all(any(all(n not in reachable(after, n, cut) for n in knot) for cut in knot) for knot in knots):
        with pytest.raises(InputError, match="no single draft"):
            steps_of(agenda_of(after))
        return
    steps = steps_of(agenda_of(after))
    assert len(steps) == len(after) + len(knots)
    for number, step in enumerate(steps):
        assert all(earlier < number for earlier in step.after)
        if step.version != "draft":
            assert set(step.item.after) <= {steps[earlier].item.id for earlier in step.after}
