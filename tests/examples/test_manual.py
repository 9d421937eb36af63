"""The manual's links lead somewhere, and its commands and options exist."""

import re
import shlex

import click

from allheard.tui.cli.group import allheard
from tests.support.paths import ROOT

PAGES = {page: page.read_text("utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
CODE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_and_picture_has_one():
    reached, broken = set(), []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE.sub("", text)):
            reached.add(target := (page.parent / file).resolve() if file else page)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")

    assert broken == []
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*")} - reached == set()


def test_every_command_line_has_only_options_that_exist():
    root, unknown = click.Context(allheard), []
    lines = [
        (page.name, *found)
        for page, text in PAGES.items()
        for found in re.findall(r"(?:^|`|\| )allheard ([a-z]+)\b([^`|\n]*)", text, re.MULTILINE)
    ]
    for page, name, rest in lines:
        if command := allheard.get_command(root, name):
            known = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
            flags = [word for word in shlex.split(rest, comments=True) if re.match(r"--?[a-z]", word)]
            unknown += [(page, name, flag) for flag in flags if flag.partition("=")[0] not in known]

    assert len(lines) > 100
    assert unknown == []
