"""A Markdown table in the width that there is."""

from itertools import zip_longest

from textual.content import Content

from allheard.core.text import listed
from allheard.tui.dashboard.reading.page import MUTED

_GAP = Content("  ")
_NARROWEST = 12


def table_lines(rows: list[list[Content]], width: int) -> list[Content]:
    """The first row is the header. Columns that would be too narrow to read become one record a row."""
    header, *body = rows
    natural = [max(1, *(cell.cell_length for cell in column)) for column in zip(*rows, strict=True)]
    room = width - len(_GAP) * (len(natural) - 1)
    for widest in range(min(max(natural), width), min(max(natural), _NARROWEST) - 1, -1):
        if sum(widths := [min(each, widest) for each in natural]) <= room:
            rule = _GAP.join(Content.styled("─" * each, MUTED) for each in widths)
            titles = _row([cell.stylize("bold") for cell in header], widths)
            return [*titles, rule, *(line for row in body for line in _row(row, widths))]
    if not body:
        return _GAP.join(header).wrap(width)
    if {cell.plain for row in body for cell in row[1:]} - {""} == {"●"}:
        return _marked_by_column(header, body).wrap(width)
    records = (
        Content("\n").join(
            name.stylize("bold") + ": " + cell for name, cell in zip(header, row, strict=True) if cell
        )
        for row in body
    )
    return Content("\n\n").join(records).wrap(width)


def _marked_by_column(header: list[Content], body: list[list[Content]]) -> Content:
    """A grid of marks says no more than which rows each column has."""
    return Content("\n").join(
        name.stylize("bold") + ": " + (listed([row[0].plain for row in body if row[at]]) or "nobody")
        for at, name in enumerate(header[1:], 1)
    )


def _row(cells: list[Content], widths: list[int]) -> list[Content]:
    wrapped = (cell.wrap(width) for cell, width in zip(cells, widths, strict=True))
    return [
        _GAP.join(part.truncate(width, pad=True) for part, width in zip(line, widths, strict=True))
        for line in zip_longest(*wrapped, fillvalue=Content())
    ]
