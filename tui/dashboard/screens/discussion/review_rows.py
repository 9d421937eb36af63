"""These are the rows of a review's two lists: its findings, and its files."""

from textual.content import Content

from allheard.core.result.findings import is_open, place_of
from allheard.core.surface import Finding
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.code import with_code_spans
from allheard.tui.dashboard.reading.page import MUTED, WARNING
from allheard.tui.dashboard.widgets.rows import cell

_STANDING = 12


def finding_rows(finding: Finding, width: int, each: int) -> list[Content]:
    """In two lines the title has one to itself. In one, the place gives way first."""
    words, style = signs.of_finding(finding).textual
    start = cell(words, _STANDING, style) + Content.styled(f"{finding.id:<3} ", "bold")
    title = with_code_spans(one_line(finding.best.title), "" if is_open(finding) else MUTED)
    room, place = width - start.cell_length, one_line(place_of(finding))
    if each > 1:
        since = " · still open" * (finding.since == "open" and is_open(finding))
        return [start + _tail(f"{place}{since}", room, MUTED), title.pad_left(2)]
    place = place.rpartition("/")[2][-room // 3 :]
    return [start + cell(title, room - len(place) - 1) + Content.styled(f" {place}", MUTED)]


def file_row(scene: Scene, place: str, width: int) -> Content:
    if left_out := scene.left_out.get(place):
        end = Content.styled(" unread", WARNING) if left_out.unread else Content.styled(" left out", MUTED)
        return Content("  ") + _tail(one_line(left_out.path), width - 2 - end.cell_length, MUTED) + end
    file = scene.change.files[place]
    diff, findings = file.diff, scene.findings_in.get(place, [])
    sign = signs.of_finding(findings[0]) if findings else None
    counts = (("+", diff.added, "$success"), ("-", diff.removed, "$error"))
    end = Content.assemble(
        sign._replace(symbol=f" {sign.symbol}", word=f"{len(findings)} ").textual if sign else "",
        *((f" {plus}{number:,}", style) for plus, number, style in counts if number),
    )
    letter = Content.styled(f"{diff.status[0].upper()} " if diff.header else "  ", MUTED)
    return letter + _tail(one_line(file.path or "The text", 400), width - 2 - end.cell_length) + end


def _tail(path: str, width: int, style: str = "") -> Content:
    """The end of a path says the most."""
    return cell(path if len(path) <= width else f"…{path[len(path) - width + 1 :]}", width, style)
