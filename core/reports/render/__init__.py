"""A discussion as a report. No model is called to make one."""

import json
from typing import Literal, get_args

from allheard.core.discussion.state import Discussion
from allheard.core.errors import unknown
from allheard.core.result.result import Result

ReportFormat = Literal["md", "html", "adr", "json", "sarif"]
FORMATS: tuple[ReportFormat, ...] = get_args(ReportFormat)


def render(discussion: Discussion, format: ReportFormat, *, full: bool = False) -> str:
    """The report is safe to print. `full` adds the recovery status, the error log and the transcript."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "json":
        from allheard.core.result.as_json import as_json

        return _in_ascii(as_json(discussion))
    if format == "sarif":
        from allheard.core.reports.sarif import as_sarif

        return _in_ascii(as_sarif(Result(discussion)))
    from allheard.core.reports.render.layouts import report
    from allheard.core.reports.render.record import decision_record

    document = (decision_record if format == "adr" else report)(Result(discussion), full)
    if format == "html":
        from allheard.core.reports.render.as_html import as_html

        return as_html(document)
    from allheard.core.reports.render.as_markdown import as_markdown

    return as_markdown(document)


def _in_ascii(value: object) -> str:
    """No control character in a text can reach a terminal."""
    return json.dumps(value, indent=2) + "\n"
