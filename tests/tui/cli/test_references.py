"""The pages on commands, JSON and settings say what the code does."""

import json
import re
from pathlib import Path

import pytest
from msgspec import inspect, to_builtins

from allheard.core.discussion.outcome import Grade, Limitation
from allheard.core.discussion.prompting.roles import roles
from allheard.core.discussion.setup import Rules
from allheard.core.home import Home
from allheard.core.recovery.policy import Limits, Policy, RuleChange
from allheard.core.reports.metrics import Metrics
from allheard.core.settings import schema
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import panel_names, seats_for
from allheard.core.settings.types import rules_for
from scripts import command_reference
from tests.support.command import allheard

DOCS = Path(__file__).parents[3] / "docs"


def section(page, title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", (DOCS / page).read_text("utf-8"), re.M | re.S)[1]


def named_in(text):
    return set(re.findall(r"`(\w+)`", text))


def first_column(text):
    return named_in(" ".join(re.findall(r"^\| (.*?) \|", text, re.M)))


def keys_within(value):
    if isinstance(value, dict):
        return set(value) | keys_within(list(value.values()))
    return set().union(*map(keys_within, value)) if isinstance(value, list) else set()


def fields_within(shape):
    if isinstance(shape, inspect.StructType):
        return {name for field in shape.fields for name in (field.name, *fields_within(field.type))}
    inner = getattr(shape, "types", None) or filter(None, [getattr(shape, "item_type", None)])
    return set().union(*map(fields_within, inner))


def test_the_page_of_commands_is_up_to_date():
    written = command_reference.PAGE.read_text("utf-8")

    assert written == command_reference.page(), "Run `python -m scripts.command_reference`."
    assert "| `--with EXPERT\\|PROVIDER/MODEL` |" in written


def test_the_page_of_json_has_exactly_the_fields_of_a_discussion(stuck):
    shown = allheard("show", stuck, "--json").json
    objects = {
        "Discussion": shown,
        "Verdict": shown["verdict"],
        "Turn": shown["rounds"][0]["turns"][0],
        "Failed question": shown["failed_questions"][0],
        "Cost": shown["cost"],
    }

    for title, fields in objects.items():
        assert first_column(section("json.md", title)) == set(fields), title
    in_order = re.findall(r"^\| (.*?) \|", section("json.md", "Discussion"), re.M)
    assert named_in(" ".join(in_order[: in_order.index("`rounds`")])) == set(
        allheard("list", "--json").json[0]
    )


def test_the_page_of_json_names_every_other_field(stuck, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Some notes.")
    commands = [
        ("ask", "Why?", "--independent", "-f", notes),
        ("decide", stuck, "accept"),
        ("doctor",),
        ("errors",),
        ("completion", "zsh"),
        ("delete", stuck),
    ]
    printed = keys_within([allheard(*command, "--json").json for command in commands])
    declared = set().union(*(fields_within(inspect.type_info(each)) for each in (Metrics, Grade, Limitation)))

    assert (printed | declared) - named_in((DOCS / "json.md").read_text("utf-8")) == set()


@pytest.mark.parametrize(
    ("title", "shape", "defaults"),
    [
        ("Experts", schema.ExpertSettings, None),
        ("Panels", schema.PanelSettings, None),
        ("Providers", schema.ProviderSettings, None),
        ("Limits", Limits, Limits()),
        ("Recovery", RuleChange, Policy()),
        ("Types", schema.TypeSettings, Rules()),
        ("Evidence", schema.EvidenceSettings, schema.EvidenceSettings()),
        ("MCP servers", schema.McpServerSettings, None),
        ("Dashboard", schema.DashboardSettings, schema.DashboardSettings()),
    ],
)
def test_the_page_of_settings_has_exactly_the_settings_and_their_defaults(title, shape, defaults):
    text = section("settings.md", title)
    switches = set(Policy.__struct_fields__) - {"limits", "changes"} if title == "Recovery" else set()

    assert first_column(text) == {*shape.__struct_fields__, *switches}
    for name, stated in re.findall(r"^\| `(\w+)` \| ([^|]+) \|[^|\n]+\|$", text, re.M) if defaults else ():
        assert json.loads(stated) == json.loads(json.dumps(to_builtins(getattr(defaults, name))))


def test_the_page_of_settings_has_every_table_and_its_examples_load(home):
    page = (DOCS / "settings.md").read_text("utf-8")
    (home / "config.toml").write_text("\n".join(re.findall(r"```toml\n(.*?)```", page, re.S)))

    settings = load_settings(Home.locate())

    assert set(re.findall(r"^`\[(\w+)", page, re.M)) == set(schema.Settings.__struct_fields__)
    assert len(seats_for(settings, panel_names(settings)[0], ())) == 4
    assert rules_for(settings, "release").threshold == 1
    assert named_in(page.partition("The common roles are")[2].partition("\n\n")[0]) <= set(roles())
