"""One task: its answer as it arrives, its attempts, and its prompt."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from allheard.core.result.attempts import attempt_history
from allheard.core.result.reads import reads_in_words
from allheard.core.surface import (
    REASONING_TAG,
    Attempt,
    Judgement,
    Source,
    Task,
    outside_reasoning,
    source_note,
    without_marker,
)
from allheard.core.text import byte_count, count, listed, size
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.page import (
    MUTED,
    WARNING,
    Block,
    Page,
    heading,
    item,
    note,
    prose,
    quoted,
    section,
    signed,
    verbatim,
)

_without_marker = lru_cache(maxsize=4)(without_marker)


def answer_page(scene: Scene, task: Task) -> Page:
    key, title = ("answer", task.key), _title(task)
    blocks = list(_asked(task))
    blocks += [note(f"Looked up: {reads_in_words(each.reads)}", tight=True) for each in task.look_ups]
    if task.answer:
        return Page(key, title, [*blocks, *_answered(scene, task)], to_copy=task.answer.text)
    live = scene.streams.get(task.key)
    if task.running and live and (live.text or live.thinking):
        return Page(key, title, [*blocks, *_spoken(live.text, live.thinking)], "end", live.text)
    return Page(key, title, [*_unanswered(scene, task), *blocks], "top")


def source_page(source: Source) -> Page:
    text = source.text or ""
    blocks = [note(f"{source.kind}, {size(byte_count(text))}"), *grade_of(source)]
    body = Block(text, "diff" if source.kind == "diff" else "plain")
    return Page(("source", source.number), f"S{source.number} {source.name}", [*blocks, body], to_copy=text)


def grade_of(source: Source) -> list[Block]:
    if source.grade is None:
        return []
    graded = f"Grade {source.grade.letter}, in a model's judgement: {source.grade.reason}"
    return [note(graded, tight=True)._replace(label=("  ", ""), hang=2)]


def attempts_page(scene: Scene, task: Task) -> Page:
    blocks: list[Block] = []
    # A question that a breaker held has no error of its own, but one with the same cause has.
    alike = [each for cause in scene.result.causes if task in cause.tasks for each in cause.tasks]
    failure = next((each.own_failure for each in (task, *alike) if each.fault and each.fault.detail), None)
    if failure and failure.fault:
        blocks += section(f"The raw error from {failure.model}", [verbatim(failure.fault.detail)])
    for record in attempt_history(scene.discussion, task):
        attempt = record.attempt
        blocks += [
            heading(f"Attempt {attempt.number}: {record.how}"),
            signed(signs.of_outcome(attempt.outcome, record.result), tight=True),
            note(_facts(attempt), tight=True),
        ]
        blocks += [
            Block(step.text, label=(f"{number} {step.name}: ", "bold"), hang=2, tight=True)
            for number, step in enumerate(record.steps, 1)
        ]
        if attempt.look_up:
            blocks += [note("It asked:", tight=True), verbatim(attempt.look_up.reply, MUTED)]
            blocks += [note("It was given:", tight=True), verbatim(attempt.look_up.text)]
        if attempt.partial:
            blocks += [
                note("What arrived, and is not counted:", tight=True),
                verbatim(attempt.partial, MUTED),
            ]
    if task.source == "manual":
        blocks.append(heading("Answered by hand"))
    title = f"{task.label} · attempts"
    return Page(("attempts", task.key), title, blocks or [note("It has not been asked yet.")])


def prompt_page(task: Task) -> Page:
    """Each different prompt is shown once, the latest first."""
    sent: dict[tuple[str, ...], list[Attempt]] = {}
    for attempt in task.attempts:
        if attempt.prompt_parts:
            sent.setdefault((attempt.system, *attempt.prompt_parts), []).append(attempt)
    blocks: list[Block] = []
    for first, *others in reversed(sent.values()):
        numbers = listed([str(each.number) for each in (first, *others)])
        blocks.append(heading(f"Sent in attempt{'s' * bool(others)} {numbers}"))
        if first.system:
            blocks += [note("System", tight=True), verbatim(first.system)]
        blocks += [note("Prompt"), verbatim(first.prompt)]
    return Page(("prompt", task.key), f"{task.label} · prompt", blocks or [note("Nothing was sent.")])


def _title(task: Task) -> str:
    model = task.running[-1].model if task.running else task.model or "by hand"
    return task.label if task.kind.asks != "expert" else f"{task.label} · {model}"


def _facts(attempt: Attempt) -> str:
    facts = [datetime.fromtimestamp(attempt.started).strftime("%H:%M:%S"), attempt.model]
    if attempt.ended is not None and attempt.was_call:
        facts.append(f"{attempt.ended - (attempt.began or attempt.started):,.1f} s")
    if usage := attempt.usage:
        facts.append(f"{'~' * usage.estimated}{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out")
    return " · ".join(facts)


def _asked(task: Task) -> Iterator[Block]:
    if task.question and task.kind.shows_question:
        asker = "You asked:" if task.asked_by == "user" else f"Asked by {task.asked_by}:"
        yield from (note(asker), quoted(task.question))


def _spoken(text: str, thinking: str = "") -> Iterator[Block]:
    start, end = outside_reasoning(text)
    thoughts = (thinking, REASONING_TAG.sub("", text[:start]), REASONING_TAG.sub("", text[end:]))
    if thought := "\n\n".join(filter(None, map(str.strip, thoughts))):
        yield from (note("thinking"), verbatim(thought, f"italic {MUTED}"))
    if said := text[start:end].lstrip("\n"):
        yield prose(said)


def _answered(scene: Scene, task: Task) -> Iterator[Block]:
    assert task.answer
    answer = task.answer
    if answer.judgement:
        yield from (note("This is a model's judgement."), *_judged(answer.judgement))
        yield from (note("Its reply:"), verbatim(answer.text))
        return
    if answer.position and (answer.reason or not task.is_lead):
        yield signed(scene.sign(task), answer.reason)
    if label := source_note(task):
        yield Block(f"↳ {label}", style=WARNING, tight=True)
    yield from (item(f"Bad citation {flaw}", WARNING) for flaw in answer.bad_citations)
    text = _without_marker(answer.text) if answer.position else answer.text
    if text != answer.reason:
        yield from _spoken(text)


def _judged(judgement: Judgement) -> Iterator[Block]:
    if judgement.score is not None:
        yield item(f"Score {judgement.score:g} of 10")
    if judgement.scope != "ok":
        yield item(f"The scope is too {judgement.scope}")
    yield from (item(f"S{n}: {grade.letter}. {grade.reason}") for n, grade in judgement.grades.items())
    yield from (item(f"Unsupported: {claim}") for claim in judgement.unsupported)


def _unanswered(scene: Scene, task: Task) -> Iterator[Block]:
    keys = scene.keys
    yield signed(scene.sign(task), task.skip_reason)
    if task.skipped:
        missing = "The vote stays missing. " * task.is_vote
        yield note(f"{missing}Press {keys['unskip']} to undo.", tight=True)
    elif task.carried:
        yield note("The expert took this question along into a later round.", tight=True)
    if not (told := scene.explain(task)):
        if not task.closed:
            by_hand = f"Press {keys['manual']} to answer by hand, or {keys['skip']} to skip."
            yield note(f"Nothing has arrived yet. {by_hand}")
        return
    yield Block(told.sentence)
    if task.standing == "open" and not task.running:
        yield Block(told.next_step, style="bold")
        group = next((cause for cause in scene.causes if task.key in cause), [])
        if others := [scene.discussion.tasks[key].label for key in group if key != task.key]:
            retry = "" if task.seat.expert.is_imported else f" Press {keys['retry_all']} to retry all."
            yield Block(f"The same cause holds up {listed(others)}.{retry}")
    if task.fault and task.fault.kind != "human":
        calls = count(task.calls, "call")
        yield note(f"{calls} so far. Press {keys['error']} for the raw error and each attempt.")
    if task.partial:
        yield from (note("What arrived, and is not counted:"), quoted(task.partial))
