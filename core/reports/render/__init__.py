"""A discussion as a report. No model is called to make one."""

from typing import Literal, get_args

from allheard.core.discussion.state import Discussion
from allheard.core.errors import unknown

ReportFormat = Literal["md", "html", "adr", "json"]
FORMATS: tuple[ReportFormat, ...] = get_args(ReportFormat)


def render(discussion: Discussion, format: ReportFormat, *, full: bool = False) -> str:
    """The report is safe to print. `full` adds the recovery status, the error log and the transcript."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "json":
        import json

        from allheard.core.result.as_json import as_json

        # ASCII only, so that no control character in a text reaches a terminal.
        return json.dumps(as_json(discussion), indent=2).replace("\x7f", "\\u007f") + "\n"
    from allheard.core.reports.render.layouts import decision_record, report
    from allheard.core.result.result import Result

    document = (decision_record if format == "adr" else report)(Result(discussion), full)
    if format == "html":
        from allheard.core.reports.render.as_html import as_html

        return as_html(document)
    from allheard.core.reports.render.as_markdown import as_markdown

    return as_markdown(document)
