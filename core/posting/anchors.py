"""Where in GitHub's own diff a finding can be shown. One bad anchor would fail the whole review."""

from itertools import takewhile

from allheard.core.changes.diff import Line, parse_diff
from allheard.core.findings.report import Report


def anchor(report: Report, code: list[Line], patch: str, *, renumbered: bool) -> dict[str, object] | None:
    """The fields that put a comment on the reviewed lines `code`, as far as GitHub's `patch` has them.

    The text decides, since GitHub's diff has less context and may be of another commit. `renumbered` says
    that the comment is for that other commit, and so takes its numbers.
    """

    def number(line: Line) -> int:
        return (line.old if report.removed else line.new) or 0

    def on_its_side(line: Line) -> bool:
        return (line.sign == "-") == report.removed

    files = parse_diff(f"--- a/x\n+++ b/x\n{patch}\n").files
    hunks = [[*filter(on_its_side, hunk.lines())] for file in files for hunk in file.hunks]
    ours = [*filter(on_its_side, code)]
    for start, first in enumerate(ours):
        same = [(lines, at) for lines in hunks for at, line in enumerate(lines) if line.text == first.text]
        in_place = [(lines, at) for lines, at in same if number(lines[at]) == number(first)]
        # Only a line that was changed here and there alike can have moved. Another may just look the same.
        moved = [(lines, at) for lines, at in same if len(same) == 1 and lines[at].sign == first.sign != " "]
        for lines, at in in_place or moved:
            pairs = takewhile(
                lambda pair: pair[0].text == pair[1].text, zip(ours[start:], lines[at:], strict=False)
            )
            numbers = [number(theirs if renumbered else own) for own, theirs in pairs]
            side = "LEFT" if report.removed else "RIGHT"
            span = {"start_line": numbers[0], "start_side": side} if len(numbers) > 1 else {}
            return {"path": report.path, "line": numbers[-1], "side": side, **span}
    return None
