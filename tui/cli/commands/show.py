"""This is `allheard show`."""

import os
import re
from pathlib import Path
from typing import Any

import click

from allheard.core.errors import InputError
from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import json_text, say, tell
from allheard.tui.saving import is_folder, save_record, save_report

_RECORD_FOLDER = re.compile(r"\b(?:adrs?|decisions|records)$", re.IGNORECASE)
_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json", ".sarif": "sarif"}


@click.command()
@options.discussion_id
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "adr", "json", "sarif"], case_sensitive=False),
    help="Markdown, one HTML file, a decision record, JSON or SARIF. The default goes by FILE, else md.",
)
@click.option("--full", is_flag=True, help="Add the recovery status, the error log and the transcript.")
@click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Write it to this file, whole or not at all. In a folder, it adds or updates a decision record.",
)
@options.common
def show(name: str, form: Any, full: bool, file: str | None) -> None:
    """Print a discussion's report. It calls no model."""
    from allheard.core.result.as_json import as_json
    from allheard.tui.cli.running import with_engine

    if invocation().as_json and form not in (None, "json"):
        raise InputError(f"Give either --json or --format {form}, not both.")
    discussion = with_engine(lambda engine: engine.load(name))
    if file and _is_for_records(file, form) and not invocation().as_json:
        tell(f"Wrote {save_record(invocation().home, Path(file), discussion, full=full)}.")
        return
    form = "json" if invocation().as_json else form or _BY_SUFFIX.get(Path(file or "").suffix.lower(), "md")
    if form == "json":
        report = json_text(as_json(discussion))
    else:
        from allheard.core.reports.render import render

        report = render(discussion, form, full=full).rstrip("\n")
    if file in (None, "-", "/dev/stdout"):
        say(report)
    else:
        save_report(invocation().home, Path(file), report, to_commit=form == "adr")
        tell(f"Wrote {file}.")


def _is_for_records(file: str, form: str | None) -> bool:
    """Without a format, a new name such as `report` stays a file, and `docs/decisions` is a folder."""
    if form is None and not (file.endswith(("/", os.sep)) or os.path.isdir(file)):
        return is_folder(file) and bool(_RECORD_FOLDER.search(Path(file).name))
    return form in (None, "adr") and is_folder(file)
