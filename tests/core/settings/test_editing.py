"""Editing panels in real files, however they are laid out."""

from random import Random

import pytest

from allheard.core import InputError
from allheard.core.home import Home
from allheard.core.settings.editing import PanelEditor
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import panel_names, seats_for

TABLES = """\
# Mine.
[panels.default]
experts = [
  "architect",  # leads
  "coder",
  "tester",  # finds most
]

[experts.architect]
model = "claude/opus"  # the dear one

# About the coder.
[experts.coder]
model = "codex/default"

# About the limits.
[limits]
budget = 2

[experts.tester]
model = "ollama/qwen3"
# The end.
"""
LAYOUTS = {
    "tables": TABLES,
    "windows": "\ufeff" + TABLES.replace("\n", "\r\n").rstrip(),
    "no panel": TABLES[TABLES.index("[experts.architect]") :],
    "inline": """\
[experts]
architect = { model = "claude/opus" }  # the dear one
# About the coder.
coder = { model = "codex/default" }
tester = { model = "ollama/qwen3" }
[panels]
default = { experts = ["architect", "coder", "tester"] }
""",
    "dotted": """\
[experts]
architect.model = "claude/opus"
# About the coder.
coder.model = "codex/default"
tester.model = "ollama/qwen3"
""",
}


def editor_of(text):
    (home := Home.locate()).config.write_bytes(text.encode())
    return PanelEditor(home), home.config


def panels():
    settings = load_settings(Home.locate())
    return {
        panel: [(seat.expert.role, seat.expert.model) for seat in seats_for(settings, panel, ())]
        for panel in panel_names(settings)
    }


def test_only_the_lines_that_change_are_touched():
    editor, path = editor_of(TABLES)
    editor.change_seat("default", "architect", model="claude/sonnet", fallback=["codex/default"])
    editor.remove_seat("default", "coder")
    assert path.read_text() == (
        TABLES.replace('opus"  # the dear one\n', 'sonnet"  # the dear one\nfallback = ["codex/default"]\n')
        .replace('  "coder",\n', "")
        .replace('[experts.coder]\nmodel = "codex/default"\n\n', "")
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_changes_does_what_it_says_keeps_the_comments_and_can_be_undone(layout, seed):
    editor, path = editor_of(LAYOUTS[layout])
    random, expected = Random(seed), panels()
    roles = iter(["security", "reviewer", "performance", "product", "ux", "devops"] * 9)
    for step in range(14):
        panel, settings = random.choice(list(expected)), load_settings(Home.locate())
        seats, at = expected[panel], random.randrange(len(expected[panel]))
        name, model = seats_for(settings, panel, ())[at].expert.name, f"ollama/m{step}"
        match random.choice(["add", "remove", "model", "role", "lead", "copy", "rename", "drop"]):
            case "remove" if len(seats) > 2:
                editor.remove_seat(panel, name)
                del seats[at]
            case "model":
                editor.change_seat(panel, name, only_here=len(expected) > 1, model=model, fallback=[model])
                seats[at] = (seats[at][0], model)
            case "role":
                editor.change_role(panel, name, role := next(roles))
                seats[at] = (role, seats[at][1])
            case "lead":
                editor.make_lead(panel, name)
                seats.insert(0, seats.pop(at))
            case "copy":
                editor.add_panel(f"p{step}", panel)
                expected[f"p{step}"] = list(seats)
            case "rename":
                editor.rename_panel(panel, f"p{step}")
                expected[f"p{step}"] = expected.pop(panel)
            case "drop" if len(expected) > 1:
                editor.remove_panel(panel)
                del expected[panel]
            case _:
                editor.add_seat(panel, role := next(roles), model)
                seats.append((role, model))
        assert panels() == expected, path.read_text()
    data = path.read_bytes()
    comments = [line for line in LAYOUTS[layout].splitlines() if line.startswith("#")]
    assert [line for line in comments if data.count(line.encode()) != 1] == []
    assert data.count(b"\r\n") == (data.count(b"\n") if layout == "windows" else 0)
    for _ in range(14):
        editor.undo()
    assert path.read_bytes() == LAYOUTS[layout].encode()


def test_a_new_table_parts_no_comment_from_what_it_is_about():
    editor, path = editor_of(TABLES.replace("[experts.architect]", "# The lead.\n[experts.architect]"))
    editor.add_panel("quick", "default")
    quick = '[panels.quick]\nexperts = ["architect", "coder", "tester"]'
    assert f"]\n\n{quick}\n\n# The lead.\n[experts.architect]" in path.read_text()


def test_an_expert_with_its_own_prompt_or_that_stands_in_outlives_its_seat():
    editor, _ = editor_of(f'{TABLES}prompt = "Break it."\n')
    editor.change_seat("default", "architect", fallback=["coder"])
    for role in ("security", "reviewer"):
        editor.add_seat("default", role, "ollama/qwen3")
    for name in ("tester", "coder", "reviewer"):
        editor.remove_seat("default", name)
    assert set(load_settings(Home.locate()).experts) == {"architect", "tester", "coder", "security"}


def test_a_refused_change_leaves_the_file_alone_and_an_edit_from_elsewhere_is_kept():
    editor, path = editor_of(TABLES)
    editor.remove_seat("default", "coder")
    path.write_text(edited := path.read_text().replace("budget = 2", "budget = 9"))
    for words, change in {
        "needs a lead and a voter": lambda: editor.remove_seat("default", "tester"),
        "only panel": lambda: editor.remove_panel("default"),
        "only letters": lambda: editor.add_panel("a.b", "default"),
        "already": lambda: editor.add_panel("default", "default"),
        "Unknown provider": lambda: editor.add_seat("default", "ux", "nowhere/x"),
        "is not a model": lambda: editor.change_seat("default", "tester", fallback=["nobody"]),
        "Unknown seat": lambda: editor.make_lead("default", "coder"),
        "was edited since": editor.undo,
    }.items():
        with pytest.raises(InputError, match=words):
            change()
        assert path.read_text() == edited
    editor.make_lead("default", "tester")
    assert load_settings(Home.locate()).limits.budget == 9
