"""The texts around the reader: the top line, the verdict as it stands, the next step, and the breakers."""

from collections.abc import Sequence

from textual.content import Content
from textual.style import Style

from allheard.core.surface import HUMAN, BreakerView, Discussion, Task, before_the_start, scopes_of
from allheard.core.text import duration, one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import VIEWS
from allheard.tui.dashboard.reading.page import ACCENT, MUTED, WARNING
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.widgets.rows import cell

_SENTENCE = 1000


def top_line(scene: Scene, width: int) -> Content:
    discussion = scene.discussion
    facts = [duration(discussion.elapsed(scene.now)), str(scene.result.cost)]
    if discussion.setup.mode == "ask":
        facts.insert(0, f"round {max(1, len(discussion.rounds))}/{discussion.rounds_allowed}")
    if (change := discussion.setup.change) and width >= 120:
        facts.insert(0, one_line(f"{change.repository} {change.branch}", 40))
    state = signs.of_state(discussion.state).textual
    right = Content.assemble("  ", ("  ".join(facts), MUTED))
    left = Content.assemble(
        ("allheard  ", "bold $accent") if width >= 100 else "", (f"{discussion.id}  ", MUTED)
    )
    if width >= 90 or (width >= 70 and discussion.state != "finished"):
        right = Content.assemble("  ", state, right)
    title = cell(one_line(discussion.setup.title), width - left.cell_length - right.cell_length, "bold")
    return left + title + right


def tabs(scene: Scene, cursor: Cursor, width: int) -> Content:
    current, names = cursor.view, {view: view.capitalize() for view in VIEWS}
    if scene.is_review:
        names["diff"] = "Change"
        if scene.findings and cursor.place not in scene.discussion.tasks:
            names["answer"] = "Findings"

    def line(gap: str, others_named: bool) -> Content:
        return Content(gap).join(
            Content.assemble(
                (str(number), f"bold {ACCENT}" if view == current else ACCENT),
                " " * (view == current or others_named),
                (names[view], "bold underline") if view == current else (names[view] * others_named, MUTED),
            ).stylize(Style.from_meta({"view": view}))
            for number, view in enumerate(VIEWS, 1)
        )

    ways = line("  ", True), line(" ", True), line("  ", False)
    return next((each for each in ways if each.cell_length <= width), ways[-1])


def verdict_notes(scene: Scene) -> list[Content]:
    discussion, result, verdict = scene.discussion, scene.result, scene.result.verdict
    quiet = not (verdict.support or verdict.oppose or scene.inbox)
    if discussion.state == "running" and quiet and len(discussion.rounds) < 2:
        return _terms(scene)
    sign = signs.of_verdict(verdict)
    notes = [Content.styled(f"{sign.symbol} {result.headline}", f"bold {sign.textual[1]}")]
    notes[:0] = [Content(f"◇ {one_line(result.choices.line, _SENTENCE)}")] if result.choices else []
    if discussion.state == "interrupted":
        notes.append(
            Content.styled(f"‖ Interrupted. Press {scene.keys['resume']} to resume.", f"bold {WARNING}")
        )
    return notes + [Content(one_line(each, _SENTENCE)) for each in result.caveats]


def _terms(scene: Scene) -> list[Content]:
    needs, *weaknesses = before_the_start(scene.discussion.setup)
    notes = [Content.styled(f"No votes yet. {needs}", "bold")]
    if preflight := scene.preflight:
        notes += [Content(one_line(each, _SENTENCE)) for each in (preflight.destinations, preflight.cost)]
        weaknesses = [*preflight.warnings, *weaknesses]
    return notes + [Content.styled(one_line(each, _SENTENCE), WARNING) for each in weaknesses]


def next_step(scene: Scene, target: Task | None) -> list[Content]:
    if not target or target.standing != "open" or not (told := scene.explain(target)):
        return []
    # It stands under the last line of the list, which may be another question's.
    whose = f"{one_line(target.label, 24)}: " if len(scene.causes) > 1 else ""
    sentence = Content.styled(whose + one_line(told.sentence, _SENTENCE), MUTED)
    if target.running or target.key in scene.intents:
        return [sentence, Content.assemble(scene.sign(target).textual)]
    return [sentence + f" {one_line(told.next_step, _SENTENCE)}"]


def breakers_of(discussion: Discussion, known: Sequence[BreakerView], now: float) -> list[BreakerView]:
    """This panel's tripped breakers come first, then its other providers as closed."""
    seated = [seat.expert.model for seat in discussion.seats.values() if not seat.expert.is_imported]
    asked = [attempt.model for task in discussion.tasks.values() for attempt in task.attempts]
    scopes = {scope for model in {*seated, *asked} for scope in scopes_of(model)}
    tripped = [each for each in known if each.scope in scopes and each.state_at(now) != "closed"]
    blocked = {each.scope for each in tripped}
    working = [model for model in seated if model != HUMAN and blocked.isdisjoint(scopes_of(model))]
    providers = dict.fromkeys(scopes_of(model)[0] for model in working)
    return [*tripped, *(BreakerView(name, "closed") for name in providers)]


def breaker_notes(breakers: Sequence[BreakerView], now: float) -> list[Content]:
    notes = [
        Content.assemble(signs.of_breaker(each, now).textual, f"  {one_line(each.scope)}")
        for each in breakers
        if each.state != "closed"
    ]
    if closed := [each for each in breakers if each.state == "closed"]:
        names = ", ".join(one_line(each.scope) for each in closed)
        notes.append(Content.assemble(signs.of_breaker(closed[0], now).textual, (f"  {names}", MUTED)))
    return notes or [Content.styled("No provider is in use.", MUTED)]
