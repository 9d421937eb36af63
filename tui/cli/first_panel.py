"""Setting up a first panel: what was found, what is proposed, and the file."""

from collections.abc import Sequence
from dataclasses import replace

from allheard.core.errors import AllheardError, InputError
from allheard.core.first_start import Discovery, StarterPanel, discover, propose, write_settings
from allheard.core.home import Home
from allheard.core.surface import Settings, load_settings, presets
from allheard.core.text import one_line
from allheard.tui.cli import exits
from allheard.tui.cli.discussion.result import command_line
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, tell
from allheard.tui.cli.running import run
from allheard.tui.cli.terminal import confirmed, may_prompt

_NOTHING_FOUND = (
    "Nothing here can answer yet. Log in to Claude Code or Codex, set a key such as OPENAI_API_KEY, "
    "or start Ollama, and run `allheard init` again. `allheard drill` needs no model."
)


def set_up(*, force: bool, yes: bool) -> int:
    """It returns the exit code."""
    home, as_json = invocation().home, invocation().as_json
    asking = may_prompt() and not yes
    if home.config.exists() and not force and not asking:
        raise InputError(
            f"{home.config} exists. Edit it, or run `allheard init --force`, which adds a panel to a file "
            "without one, and otherwise keeps the old file beside the new."
        )
    settings = _settings(home, force)
    tell("Looking for programs, keys and local servers...", "dim")
    findings = run(discover(settings))
    panel = propose(findings)
    if not as_json:
        _say_findings(findings, panel)
    elif panel is None:
        _say_json(home, findings, None)
    if panel is None:
        raise AllheardError(_NOTHING_FOUND)
    if asking and not _agrees(home, settings):
        tell("Nothing was written.")
        return exits.FAILED
    write_settings(home, panel, force=force or asking)
    if as_json:
        _say_json(home, findings, panel)
    else:
        say(f"\nWrote {home.config}. Check it with `{command_line('doctor')}`.")
    return exits.DONE


def _settings(home: Home, force: bool) -> Settings:
    try:
        return load_settings(replace(home, usual_config=None))
    except InputError as error:
        if not force:
            raise
        tell(f"The old settings are left out. {error}", "yellow")
        return Settings(providers=presets())


def _agrees(home: Home, settings: Settings) -> bool:
    if settings.experts or settings.panels:
        return confirmed(f"\nReplace {home.config}? The old file is kept beside it.")
    return confirmed(f"\nWrite this panel to {home.config}?", default=True)


def _say_findings(findings: Sequence[Discovery], panel: StarterPanel | None) -> None:
    width = max(len(found.provider) for found in findings)
    for found in findings:
        if found.state != "absent":
            detail = one_line(f"{found.detail} {found.next_step}", 1000)
            say(
                f"{found.state:7}  {found.provider:{width}}  {detail}",
                "" if found.state == "ready" else "yellow",
            )
    if absent := [found.provider for found in findings if found.state == "absent"]:
        say(f"Not found: {', '.join(absent)}.", "dim")
    if panel:
        say("\nThe panel", "bold")
        for number, (role, model) in enumerate(panel.seats.items()):
            say(f"  {role:10} {'votes' if number else 'leads'}  {one_line(model)}")
        for note in panel.notes:
            say(one_line(note, 1000), "yellow")


def _say_json(home: Home, findings: Sequence[Discovery], panel: StarterPanel | None) -> None:
    fields = ("provider", "state", "detail", "next_step", "billing", "models")
    say_json(
        {
            "config": str(home.config),
            "panel": panel and panel.seats,
            "notes": panel.notes if panel else [],
            "found": [{name: getattr(found, name) for name in fields} for found in findings],
        }
    )
