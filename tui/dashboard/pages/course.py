"""How a discussion went: what each revision changed, and what happened when."""

from allheard.core.result.proposal import changes
from allheard.core.result.timeline import timeline
from allheard.core.result.versions import proposal_diff
from allheard.core.surface import Discussion
from allheard.core.text import duration
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.reading.page import MUTED, Block, Page, note, signed

_LINES = {
    "same": ("  ", MUTED),
    "removed": ("- ", signs.TEXTUAL_STYLES["bad"]),
    "added": ("+ ", signs.TEXTUAL_STYLES["good"]),
    "gap": ("⋯ ", f"italic {MUTED}"),
}


def diff_page(discussion: Discussion, round_: int | None) -> Page:
    """The page shows that round's revision, or the next one that there is. No round gives the last."""
    revisions = {change.round: change.text for change in changes(discussion)}
    if not revisions:
        return Page("diff", "Diff", [note("There is no second version of the proposal to compare.")])
    number = min((each for each in revisions if round_ and each >= round_), default=max(revisions))
    lines = [
        Block(line.text, style=look[1], label=look, hang=2, tight=at > 0, marks=line.changed)
        for at, line in enumerate(proposal_diff(discussion, number))
        for look in [_LINES[line.kind]]
    ]
    blocks = [
        signed(signs.of_position("PROPOSAL"), revisions[number]),
        *(lines or [note("Its text is the same.")]),
    ]
    if len(revisions) > 1:
        blocks.append(note("Select a turn in another round to see that round's revision."))
    return Page(("diff", number), f"Diff · what round {number} changed", blocks)


def timeline_page(discussion: Discussion) -> Page:
    blocks = []
    for span in timeline(discussion):
        sign = signs.of_outcome(span.kind, span.label)
        task = discussion.tasks.get(span.task or "")
        if span.kind == "held" and task and task.fault:  # A seat that waits for a person has not failed.
            sign = signs.of_fault(task.fault)._replace(word=span.label)
        took = f" · {span.end - span.start:,.1f} s" if span.end and span.end > span.start else ""
        words, style = sign.textual
        when = f"{duration(span.start - discussion.started):>5} "
        label = f"{when}{words}  ", style
        blocks.append(Block(span.text + took, label=label, hang=len(when) + 2, tight=True))
    return Page("timeline", "Timeline", blocks or [note("Nothing has happened yet.")])
