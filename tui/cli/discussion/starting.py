"""Starting a discussion from the command line, or only showing what that would do."""

import sys
from typing import Any

import click

from allheard.core.errors import InputError
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.surface import (
    Brief,
    Engine,
    NothingToRead,
    Preflight,
    Prepared,
    events,
    panel_names,
    parse_diff,
)
from allheard.core.text import one_line
from allheard.tui.cli import exits
from allheard.tui.cli.discussion.dashboard import see_after_first_start, see_in_dashboard
from allheard.tui.cli.discussion.headless import watch
from allheard.tui.cli.discussion.progress import tell_preflight
from allheard.tui.cli.discussion.result import conclude
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import is_terminal, say, say_json, say_section, tell
from allheard.tui.cli.running import with_engine
from allheard.tui.cli.terminal import input_waits, read_input, wants_dashboard


def piped_text(what: str, argument: str, fields: dict[str, Any], *, may_be_empty: bool) -> str:
    if "-" in fields["files"]:
        raise InputError(f"Standard input cannot be both the {what} and a source. Give {argument}.")
    text = read_input(what) if may_be_empty or not is_terminal(sys.stdin) else ""
    if not may_be_empty and not text.strip():
        raise click.MissingParameter(
            ctx=click.get_current_context(), param_hint=argument, param_type="argument"
        )
    return text


def brief_of(text: str, fields: dict[str, Any]) -> Brief:
    if "-" in fields["files"]:
        fields["files"] = [path for path in fields["files"] if path != "-"]
        fields["texts"] = {"standard input": read_input("source", EVIDENCE_BYTES)}
    return Brief(text, **fields)


def start(brief: Brief, *, dry_run: bool, input_was_read: bool = False, allow_empty: bool = False) -> int:
    input_was_read = input_was_read or bool(brief.texts)
    attended = not dry_run and wants_dashboard(input_was_read=input_was_read)

    def refuse_lost_input(*, patient: bool = False) -> None:
        if not input_was_read and not brief.has_sources and input_waits(patient=patient):
            raise InputError(
                "Standard input has text that the panel would not see. Add `-f -` to send it as a source, "
                "or `</dev/null` to leave it."
            )

    async def discuss(engine: Engine) -> int:
        if attended and not (brief.models or brief.panel or panel_names(engine.settings)):
            return await see_after_first_start(engine, brief)
        try:
            prepared = await engine.prepare(brief)
        except NothingToRead as nothing:
            if not allow_empty:
                raise
            return _pass_empty(nothing, brief.accept_unread)
        preflight = engine.preflight(prepared)
        refuse_lost_input(patient=True)
        if not input_was_read and input_waits():
            tell("Standard input is not sent. Add `-f -` to send it as a source.", "yellow")
        if dry_run:
            return _say_dry_run(prepared, preflight)
        tell_preflight(preflight)
        name = await engine.start(prepared)
        if attended:
            return await see_in_dashboard(engine, name, preflight)
        discussion = await watch(engine, name)
        refuse_lost_input()  # Input that came meanwhile was not seen either.
        return conclude(discussion)

    return with_engine(discuss, attended=attended)


def _pass_empty(nothing: NothingToRead, accept_unread: bool) -> int:
    if not accept_unread and any(each.unread for each in nothing.left_out):
        raise InputError(f"{nothing} No change passes unread, unless you add --accept-unread.")
    summary = "Nothing to review."
    if invocation().as_json:
        left_out = [each.as_json() for each in nothing.left_out]
        say_json({"id": None, "verdict": None, "summary": summary, "left_out": left_out})
    else:
        say(summary)
        say_section("Left out", "\n".join(map(str, nothing.left_out)))
    return exits.DONE


def _say_dry_run(prepared: Prepared, preflight: Preflight) -> int:
    setup = prepared.setup
    experts = [seat.expert for seat in setup.seats]
    sources = [each for each in prepared.events if isinstance(each, events.SourceAdded)]
    if invocation().as_json:
        say_json(
            {
                "destinations": preflight.destinations,
                "estimate": preflight.cost,
                "notes": [*preflight.rules, *preflight.warnings],
                "experts": [{"name": each.name, "role": each.role, "model": each.model} for each in experts],
                "question": setup.question,
                "background": setup.background,
                "sources": [
                    {"number": s.number, "kind": s.kind, "name": s.name, "text": s.text} for s in sources
                ],
                "left_out": [each.as_json() for each in setup.left_out],
            }
        )
        return exits.DONE
    diffs = [setup.question, *(source.text or "" for source in sources if source.kind == "diff")]
    changed = [
        f"{one_line(file.path)}  +{file.added} -{file.removed}"
        for text in diffs
        for file in parse_diff(text).files
    ]
    say(f"{setup.title}\n", "bold")
    say("\n".join([preflight.destinations, preflight.cost, *preflight.rules]))
    for title, lines in {
        "Panel": [f"{each.name}: {each.model}" for each in experts],
        "Changes": changed,
        "Sources": preflight.sources,
        "Left out": preflight.left_out,
        "Warnings": preflight.warnings,
    }.items():
        say_section(title, "\n".join(lines))
    tell("\nNothing was sent or stored. --json prints the texts as they would be sent.", "dim")
    return exits.DONE
