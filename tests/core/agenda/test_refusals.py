"""All that can be refused is refused before any call, by name."""

import pytest

from allheard.core.agenda import items
from allheard.core.agenda.items import read_agenda
from tests.support.agendas import write_agenda
from tests.support.command import allheard

GOOD = '[[item]]\nid = "first"\nquestion = "Why?"\n'
SECOND = f'{GOOD}[[item]]\nid = "second"\nquestion = "How?"\n'
MISTAKES = {
    "": "has no items",
    '[item]\nid = "a"': "Write [[item]]",
    "[[items]]": "Unknown setting 'items'. Did you mean 'item'?",
    "item = [1]": "item 1: It must be a table",
    f"parallel = 0\n{GOOD}": "line 1 (parallel): Expected a whole number >= 1",
    f"{GOOD}[[item": "line 4",
    GOOD * 2: "item 'first': Duplicate id: items 1 and 2",
    f'{GOOD}[[item]]\nquestion = "How?"': "item 2: Add the setting id",
    f'{GOOD}[[item]]\nid = "a\\nb"\nquestion = "How?"': "An id is one line",
    f'{GOOD}[[item]]\nid = "second"\nquestion = " "': "item 'second': The question is empty",
    f'{GOOD}[defaults]\nid = "x"': "Unknown setting 'id'",
    f'{SECOND}after = ["First"]': "item 'second': Unknown dependency 'First'. Did you mean 'first'?",
    f"{SECOND}round = 2": "item 'second' (round): Unknown setting 'round'. Did you mean 'rounds'?",
    f'{SECOND}rounds = "2"': "item 'second' (rounds): Expected a whole number",
    f"{SECOND}rounds = 11": "item 'second': A discussion has from 1 to 10 rounds",
    f"{SECOND}budget = -1": "item 'second': The budget must be",
    f'{SECOND}panel = "big"': "item 'second': Unknown panel 'big'",
    f'{SECOND}type = "reserch"': "item 'second': Unknown type 'reserch'",
    f'{SECOND}models = ["openai/a", "openai/b"]': "OPENAI_API_KEY",
    f'{SECOND}files = ["gone.sql"]': "item 'second': Cannot read gone.sql",
    f'{SECOND}urls = ["ftp://127.0.0.1/"]': "item 'second': A URL must start with",
    f'{SECOND}output = "agenda.toml"': "item 'second': The output agenda.toml is the agenda itself",
    f'{SECOND}output = "."': "is not a plain file",
    f'{SECOND}output = "agenda.toml/out.md"': "cannot be written in",
    f'{SECOND}output = "out.json"': "is always Markdown",
    f'{SECOND}output = ""': "no file name",
}


@pytest.mark.parametrize("text", MISTAKES, ids=MISTAKES.values())
def test_a_mistake_is_named_and_nothing_is_asked(panel, server, tmp_path, text):
    (tmp_path / "agenda.toml").write_text(text)
    result = allheard("agenda", tmp_path / "agenda.toml")

    assert (result.code, result.out, server.calls()) == (2, "", [])
    assert MISTAKES[text] in result.err


def test_too_many_items_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(items, "AGENDA_ITEMS", 2)
    result = allheard("agenda", write_agenda(tmp_path / "agenda.toml", *"abc"))
    assert result.code == 2 and "3 items, over the limit of 2" in result.err


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    text = f'{SECOND}after = "first"\n[[item]]\nid = "third"\nquestion = """Two\nlines, größer?"""\n'
    (tmp_path / "clean.toml").write_text(text)
    (tmp_path / "saved.toml").write_bytes(
        text.replace("\n", " \r\n").replace("Two ", "Two").encode("utf-8-sig")
    )

    read = read_agenda(tmp_path / "saved.toml").items
    assert read == read_agenda(tmp_path / "clean.toml").items
    assert (read[1].after, read[2].question) == (("first",), "Two\nlines, größer?")


def test_an_item_takes_the_defaults_that_it_does_not_set(tmp_path):
    defaults = '[defaults]\npanel = "big"\nrounds = 1\noutput = "out.md"\n'
    (tmp_path / "agenda.toml").write_text(f'{defaults}{SECOND}models = ["a/b", "a/c"]\nrounds = 2')

    read = read_agenda(tmp_path / "agenda.toml").items
    assert [(each.options.panel, each.options.rounds, each.output) for each in read] == [
        ("big", 1, "out.md"),
        (None, 2, "out.md"),
    ]
