"""This dialog searches one discussion."""

from textual.content import Content

from allheard.core.text import one_line, printable
from allheard.tui.dashboard.dialogs import Candidate, Pick
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.search import Hit, hits, searchable
from allheard.tui.dashboard.reading.page import MUTED, WARNING
from allheard.tui.dashboard.widgets.rows import cell


def search_dialog(scene: Scene, last: Pick[Hit] | None) -> Pick[Hit]:
    """It opens on the last search, one match further on."""
    pages = searchable(scene)

    async def rows(words: str) -> list[Candidate[Hit]]:
        return [Candidate(hit, _found(hit, words)) for hit in await hits(pages, words)]

    return Pick(
        "Search this discussion",
        rows=rows,
        placeholder="Words in the question, an answer, an error or a source",
        typed=(last.typed or "") if last else "",
        marked=last.list.cursor + 1 if last else 0,
    )


def _found(hit: Hit, words: str) -> Content:
    before, match, after = hit.before, hit.after[: len(words)], hit.after[len(words) :]
    flat = [" ".join(f"|{printable(part)}|".split())[1:-1] for part in (before, match, after)]
    return Content.assemble(
        cell(one_line(hit.title), 20, MUTED), " ", flat[0], (flat[1], f"bold {WARNING}"), flat[2]
    )
