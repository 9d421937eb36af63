"""What the panel was asked and given, and what a person needs in view to answer for a seat."""

from allheard.core.surface import Asking, Discussion, Step, Task, before_the_start, prompt_for, without_marker
from allheard.core.text import byte_count, count, size
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.tasks import grade_of
from allheard.tui.dashboard.reading.page import (
    MUTED,
    WARNING,
    Block,
    Page,
    item,
    note,
    prose,
    quoted,
    section,
    signed,
    verbatim,
)


def question_page(scene: Scene) -> Page:
    discussion, preflight = scene.discussion, scene.preflight
    setup = discussion.setup
    terms = [item(sentence) for sentence in before_the_start(setup)]
    if preflight:
        warnings = (item(warning, WARNING) for warning in preflight.warnings)
        terms = [item(preflight.destinations), item(preflight.cost), *terms, *warnings]
    seats = [
        Block(f"{seat.expert.model}{', lead' * (name == discussion.lead)}", "plain", MUTED, (f"{name}  ", ""))
        for name, seat in discussion.seats.items()
    ]
    sources = [
        block
        for each in discussion.sources.values()
        for block in (item(f"S{each.number} {each.name} ({_amount(each.text)})"), *grade_of(each))
    ]
    notes = [
        block
        for round_, given in discussion.notes
        for block in (note(f"From round {round_} on:"), quoted(given.text))
    ]
    refined = discussion.refined_question
    blocks = [
        *(_under_review(scene) if scene.is_review else [_question(discussion)]),
        *section("Options", [*map(item, setup.options)]),
        *section("As the lead refined it", [quoted(refined)] if refined else []),
        *section(f"Terms: {setup.rules.name}", terms),
        *section("Panel", [seat._replace(tight=True, hang=2) for seat in seats]),
        *section("Sources", sources),
        *section(
            "Left out", [item(str(each)) for each in (preflight.left_out if preflight else setup.left_out)]
        ),
        *section("Your notes", notes),
        *section("What was decided before", [quoted(setup.background)] if setup.background else []),
    ]
    title = "Question" if setup.mode == "ask" else "Under review"
    return Page("question", title, blocks, to_copy=discussion.question)


def page_to_answer(discussion: Discussion, task: Task) -> Page:
    blocks = [_question(discussion)]
    if task.kind.shows_question:
        blocks = [prose(task.question or ""), *section("The panel's question", blocks)]
    elif task.kind.asks == "source":
        blocks = [Block(task.subject or ""), note("Paste its text, and the panel reads that instead.")]
    elif not task.kind.is_speech:
        blocks = [Block("".join(prompt_for(discussion, task, Asking(Step())).parts))]
    blocks += section(
        "Options" if task.round else "Write one of these",
        [*map(item, discussion.setup.options)] * task.kind.is_speech,
    )
    if task.kind.is_speech and discussion.setup.mode == "ask":
        blocks += _proposal(discussion, task)
    if task.partial:
        blocks += section(f"What {task.expert} wrote before the failure", [quoted(task.partial)])
    return Page(task.key, "The question", blocks)


def _question(discussion: Discussion) -> Block:
    text = discussion.question
    if discussion.setup.mode == "ask":
        return prose(text)
    return Block(text, "diff" if "\n@@ -" in text else "plain")


def _under_review(scene: Scene) -> list[Block]:
    """The change itself has its own view."""
    setup, files = scene.discussion.setup, [file.diff for file in scene.change.files.values()]
    what = count(len(files), "file") if files[0].header else count(files[0].hunks[0].body.count("\n"), "line")
    blocks = [
        Block(setup.title, style="bold"),
        note(f"It has {what}, which {scene.keys['diff']} shows.", tight=True),
    ]
    if change := setup.change:
        commits = f"{change.base[:7]}..{change.head[:7] or 'uncommitted'}"
        blocks.append(note(" · ".join(filter(None, (change.repository, change.branch, commits))), tight=True))
    blocks += section("What you said it is about", [quoted(setup.about)] if setup.about else [])
    return blocks + section("Messages", [verbatim(said) for file in files if (said := file.before.strip())])


def _amount(text: str | None) -> str:
    return "not read" if text is None else size(byte_count(text))


def _proposal(discussion: Discussion, task: Task) -> list[Block]:
    """A voter gets the proposal to vote on. The lead gets the one to revise, with its votes."""
    number = task.round - task.is_lead
    round_ = discussion.rounds[number - 1] if 0 < number <= len(discussion.rounds) else None
    if round_ is None or (proposal := discussion.proposal(round_)) is None:
        return []
    blocks = section(f"The proposal of round {number}", [prose(without_marker(proposal))])
    for turn in round_.votes.values() if task.is_lead else ():
        if turn.answer and turn.position:
            blocks += [signed(signs.of_position(turn.position), turn.expert), quoted(turn.answer.text)]
    return blocks
