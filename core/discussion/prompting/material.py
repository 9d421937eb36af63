"""These are the parts that several kinds of prompt share. What never changes comes first."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from allheard.core.changes.change import IGNORED
from allheard.core.changes.material import legend, numbered
from allheard.core.discussion.prompting import instructions
from allheard.core.discussion.prompting.parts import SHARED, tagged
from allheard.core.discussion.replies.citations import CITATION_RULE
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion, Round, Source
from allheard.core.discussion.task_kind import Asking, Parts
from allheard.core.discussion.tasks import Task
from allheard.core.text import count, one_line

LONG_QUESTION = 2000
"""A longer question is condensed with the sources, where a model cannot read it all."""
_NAMED = 300


def material(discussion: Discussion, task: Task, asking: Asking, submission: str | None = None) -> Parts:
    """Every expert is given the question, the sources and what the user has added."""
    setup = discussion.setup
    if submission is None and asking.notes and len(setup.question) > LONG_QUESTION:
        submission = f"{setup.title}\n(The rest is in your notes.)"
    if setup.mode == "review":
        yield from tagged("submission", submission or numbered_submission(discussion))
        yield legend(setup.question)
    else:
        yield from tagged("question", submission or setup.question)
    if setup.about:
        yield from tagged(
            "about", setup.about, "The user's intent, or what to look at. Do not take it on trust."
        )
    yield from _evidence(discussion, asking)
    if discussion.refined_question:
        yield from tagged("question_as_refined", discussion.refined_question)
    if discussion.scope:
        yield from tagged("scope_from_user", discussion.scope)
    for first_round, note in discussion.notes:
        if first_round <= task.round or (task.is_lead and asking.is_late(task)):
            yield from tagged("note_from_user", note.text)
    yield SHARED
    if setup.options and task.round:
        yield from listed_options(setup.options)


def listed_options(options: Sequence[str]) -> Parts:
    yield from tagged("options", "\n".join(f"- {option}" for option in options))


def numbered_submission(discussion: Discussion) -> Text:
    return _numbered(discussion.setup.question)


@lru_cache(maxsize=8)
def _numbered(text: str) -> Text:
    return Text(numbered(text))


def with_the_proposal(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    if (
        task.round
        and discussion.lead
        and (proposal := discussion.proposal(discussion.rounds[task.round - 1]))
    ):
        yield from tagged("proposal", proposal)


def instructed(instruction: str) -> Callable[[Discussion, Task, Asking], Parts]:
    """Such a prompt has the material, its round's proposal if there is one, and this instruction."""

    def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
        yield from with_the_proposal(discussion, task, asking)
        yield instruction

    return prompt


def bare_question(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield task.question or ""


def earlier_reviews(round_: Round, compact: bool) -> Parts:
    """A round's votes go without names or models."""
    for turn in round_.votes.values():
        if answer := turn.answer:
            brief = f"{answer.position}: {answer.reason or one_line(answer.text, 400)}"
            if compact:
                yield from tagged("earlier_review", brief)
            else:  # An answer by hand has no marker.
                yield from tagged("earlier_review", answer.text, f"Voted {answer.position}")


def source_label(source: Source) -> str:
    return f"[S{source.number}] {one_line(source.name)}"


def _evidence(discussion: Discussion, asking: Asking) -> Parts:
    setup = discussion.setup
    sources = [source for source in discussion.sources.values() if source.text is not None]
    if asking.notes:
        yield instructions.CONDENSED
        for note in asking.notes:
            yield from tagged("notes", note)
    else:
        if setup.background:
            yield from tagged("earlier_decisions", setup.background)
        for source in sources:
            yield from tagged("source", source.text or "", source_label(source))
    if unread := [f"S{each.number}" for each in discussion.sources.values() if each.text is None]:
        yield f"Named by the user, but could not be read: {', '.join(unread)}. Do not guess what they say.\n"
    if setup.unseen:
        yield f"Left out, as binary, secret or unreadable: {count(setup.unseen, 'file')}.\n"
    if left_out := [str(each) for each in setup.left_out if each.why != IGNORED]:
        more = [f"and {len(left_out) - _NAMED:,} more"] if len(left_out) > _NAMED else []
        label = "You cannot see these files. Do not guess what they hold."
        yield from tagged("left_out", Text("\n".join([*left_out[:_NAMED], *more])), label)
    if sources:
        yield f"{CITATION_RULE}\n"
