"""The discussion screen, with its keys for reading."""

from dataclasses import replace

from textual.binding import ActiveBinding, Binding
from textual.content import Content

from allheard.core.text import count, one_line, printable
from allheard.tui.dashboard.pages.search import Hit, hits, searchable
from allheard.tui.dashboard.pages.views import OF_A_TASK, View
from allheard.tui.dashboard.reading.page import MUTED, WARNING
from allheard.tui.dashboard.rescue import tell
from allheard.tui.dashboard.screens.dialogs import Pick, Row
from allheard.tui.dashboard.screens.discussion.acts import Acts
from allheard.tui.dashboard.screens.discussion.export import Export
from allheard.tui.dashboard.widgets.rows import cell

_RESCUE = {"retry", "continue", "manual", "skip", "another"}


def _view(key: str, view: View, tooltip: str) -> Binding:
    return Binding(key, f"view('{view}')", show=False, id=f"view.{view}", tooltip=tooltip)


class DiscussionScreen(Acts):
    BINDINGS = [
        _view("1", "answer", "Show the selected answer or source"),
        _view("2", "attempts", "Show the selected question's attempts and recovery steps"),
        _view("3", "prompt", "Show the prompt that was sent"),
        _view("4", "question", "Show the question, the panel and the sources"),
        _view("5", "result", "Show the result"),
        _view("6", "diff", "Show what a revision changed in the proposal"),
        _view("7", "votes", "Show changed votes, conditions and the minority view"),
        _view("8", "timeline", "Show the timeline of calls, waits and failures"),
        Binding("e", "error", "error", id="view.error", tooltip="Show the raw error of a failed question"),
        Binding("f", "follow", show=False, id="view.follow", tooltip="Follow the discussion again"),
        Binding("z", "zoom", show=False, id="view.zoom", tooltip="Give the reader the whole screen"),
        Binding("w", "export", "export", id="view.export", tooltip="Write the report to a file"),
        Binding("y", "copy", "copy", id="view.copy", tooltip="Copy the selection, or what the reader shows"),
        Binding("slash", "search", "search", id="view.search", tooltip="Search this discussion"),
        Binding("tab", "pane(1)", show=False, id="view.next_pane", tooltip="Go to the next pane"),
        Binding("shift+tab", "pane(-1)", show=False, id="view.last_pane", tooltip="Go to the pane before"),
        Binding(
            "escape", "back", show=False, id="view.back", tooltip="Go back. The discussion keeps running"
        ),
    ]

    _offered: frozenset[str] = frozenset()
    _searched = "", -1

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.loaded or action == "back"

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer has the keys that fit the moment. The others still act, or say why they cannot."""
        return {
            key: active._replace(binding=replace(active.binding, show=False))
            if active.node is self and (active.binding.id or "").partition(".")[2] not in self._offered
            else active
            for key, active in super().active_bindings.items()
        }

    def offer_keys(self) -> None:
        state, target = self.scene.discussion.state, self.cursor.target(self.scene)
        if target and target.skipped:
            offered, more = {"unskip", "retry", "manual", "another"}, {"search"}
        elif target and (target.failures or self.cursor.picked):
            offered, more = _RESCUE, {"retry_all", "search"}
            for_a_person = target.fault is not None and target.fault.kind == "human"
            if for_a_person or target.seat.expert.is_imported:  # There is no model to ask again.
                offered, more = offered - {"retry"}, more - {"retry_all"}
            if target.purpose == "user":
                offered = offered - {"another"}
            if target.failures and not for_a_person and state != "interrupted":
                offered = offered | {"error"}
        elif state == "finished":
            undo = "unskip" if self.cursor.skipped(self.scene) else "round"
            offered, more = {"decide", "export", "copy", "follow_up", undo}, {"side", "search"}
        else:
            offered, more = {"note", "side", "stop", "search"}, {"copy"}
        resume = {"resume"} if state == "interrupted" else set()
        if (
            keys := frozenset(offered | resume | (more if self.app.size.width >= 120 else set()))
        ) != self._offered:
            self._offered = keys
            self.refresh_bindings()

    def action_view(self, view: View) -> None:
        self.cursor.look_at(view, self.scene)
        if view not in OF_A_TASK or self.one_column:
            self.action_read()
        self.redraw()

    def action_error(self) -> None:
        selected = self.scene.discussion.tasks.get(self.cursor.place or "")
        task = selected if selected and selected.failures and self.cursor.picked else None
        task = task or self.cursor.target(self.scene)
        if task is None or not task.failures:
            tell(self.app, "There is no error to show: select a question that failed.", "warning")
            return
        shown = task is selected and self.cursor.view == "attempts"
        self.cursor.pick(task.key)
        self.action_view("answer" if shown else "attempts")

    def action_read(self) -> None:
        if self.focused is self.side.failed and (task := self.cursor.target(self.scene)):
            self.cursor.pick(task.key)
        self.zoomed = self.zoomed or self.one_column
        self.redraw()
        self.set_focus(self.reader)

    def action_turn(self, pages: int) -> None:
        self.reader.action_turn(pages)

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.redraw(page=False)
        self.set_focus(self.reader if self.zoomed else self.side.positions)

    def action_pane(self, by: int) -> None:
        panes = [self.side.positions, *[self.side.failed] * bool(self.scene.inbox), self.reader]
        at = next((at for at, pane in enumerate(panes) if pane is self.focused), 0)
        pane = panes[(at + by) % len(panes)]
        self.zoomed = pane is self.reader and self.one_column
        if pane is self.side.failed:
            target, causes = self.cursor.target(self.scene), self.scene.causes
            self.cursor.pick(target.key if target and target.standing == "open" else causes[0][0])
        self.redraw()
        self.set_focus(pane)

    def action_back(self) -> None:
        if self.get_selected_text():
            self.clear_selection()
        elif self.zoomed or self.focused is self.reader:
            self.zoomed = False
            self.redraw(page=False)
            self.set_focus(self.side.positions)
        else:
            self.dismiss()

    def action_copy(self) -> None:
        page = self.reader.page
        text = printable(self.get_selected_text() or page.to_copy or page.text)
        self.app.copy_to_clipboard(text)
        tell(self.app, f"Sent {count(len(text), 'character')} to the terminal's clipboard.")

    def action_export(self) -> None:
        self.app.push_screen(Export(self.engine, self.scene.discussion.id))

    def action_search(self) -> None:
        """It opens on the last search, one match further on."""
        pages, (last, number) = searchable(self.scene), self._searched

        async def rows(words: str) -> list[Row[Hit]]:
            return [Row(hit, _found(hit, words)) for hit in await hits(pages, words)]

        def go(hit: Hit | None) -> None:
            if hit:
                self._searched = (words := dialog.typed or ""), dialog.list.cursor
                if hit.place:
                    self.cursor.pick(hit.place)
                self.cursor.look_at(hit.view, self.scene)
                self.action_read()
                self.reader.reveal(hit.block, hit.offset, words)

        placeholder = "Words in the question, an answer, an error or a source"
        dialog = Pick(
            "Search this discussion", rows=rows, placeholder=placeholder, typed=last, marked=number + 1
        )
        self.app.push_screen(dialog, go)


def _found(hit: Hit, words: str) -> Content:
    before, match, after = hit.before, hit.after[: len(words)], hit.after[len(words) :]
    flat = [" ".join(f"|{printable(part)}|".split())[1:-1] for part in (before, match, after)]
    return Content.assemble(
        cell(one_line(hit.title), 20, MUTED), " ", flat[0], (flat[1], f"bold {WARNING}"), flat[2]
    )
