"""What the user may do now. Each command is tried by the rules that would carry it out."""

from typing import Literal, NamedTuple

from allheard.core.discussion import commands as c
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.errors import InputError, Refused
from allheard.core.planning.obey import effect_of

OfferName = Literal[
    "retry", "manual", "skip", "unskip", "another",
    "continue", "resume", "retry_all", "round", "stop", "note", "side", "follow_up", "post",
]  # fmt: skip


class Offer(NamedTuple):
    allowed: bool
    words: str
    """What it would do, or why it cannot act."""


def offer(discussion: Discussion, name: OfferName, task: Task | None = None) -> Offer:
    """The first five names are about one task."""
    try:
        command, words = _on_task(name, task) if task else _on_discussion(name, discussion)
        if command:
            effect_of(discussion, command, discussion.updated, lambda task, name: None)
    except Refused as refusal:
        return Offer(False, str(refusal))
    except InputError:  # It is about the text, which the user has yet to write.
        pass
    return Offer(True, words)


def _on_task(name: OfferName, task: Task) -> tuple[c.Command, str]:
    match name:
        case "retry":
            if task.seat.expert.is_imported and not task.closed:
                raise Refused("An imported seat has no model. Ask another, answer by hand, or skip it.")
            return c.Retry(task.key), "It is asked again now."
        case "manual":
            return c.AnswerByHand(task.key, ""), "Your answer counts, and is labelled as yours."
        case "skip":
            effect = "The vote stays missing" if task.is_turn else "The discussion goes on without it"
            if task.is_lead:
                effect = (
                    f"Round {task.round - 1} then decides" if task.round > 1 else "There is then no proposal"
                )
            return c.Skip(task.key), f"{effect}, and the report names the gap. You can undo this."
        case "unskip":
            return c.Unskip(task.key), "It is open again."
    if task.kind.asks == "source" and not task.seat.expert.model.startswith("web/"):
        raise Refused(
            "Only a page can come from elsewhere. Retry the tool, paste its result by hand, or skip it."
        )
    return c.Retry(task.key, using="anyone"), "Another answers in its place, and is labelled as a stand-in."


def _on_discussion(name: OfferName, discussion: Discussion) -> tuple[c.Command | None, str]:  # noqa: C901
    match name:
        case "continue":
            return c.Continue(), "It goes on without the missing. Their questions stay open."
        case "resume":
            if discussion.state != "interrupted":
                raise Refused(f"There is nothing to resume: the discussion is {discussion.state}.")
            return None, "It goes on where it stopped."
        case "retry_all":
            return c.Retry(), "What is still open is asked again."
        case "round":
            return c.AddRound(), "The lead revises, and all vote afresh."
        case "stop":
            ending = "Calls are cancelled, and their questions wait in the inbox."
            return c.Stop(), f"It ends with the votes that it has. {ending}"
        case "note":
            when = "if you run one more round" if discussion.state == "finished" else "in the next round"
            return None, f"Everyone reads it {when}."
        case "side":
            return None, "The answer is no vote, and the others do not see it."
        case "post":
            if discussion.setup.mode != "review":
                raise Refused(f"Only a review is posted. For a report, run: allheard show {discussion.id}")
            if discussion.state == "running":
                raise Refused("It is still running. Post it when it has its verdict.")
            return None, "Its findings and its verdict go to the pull request."
        case "follow_up":
            if discussion.state == "running":
                raise Refused("A follow-up starts from the verdict. Wait for it, or stop this one.")
            return None, "A new discussion starts, which knows this verdict."
    if name == "unskip":
        raise Refused("Nothing is skipped here.")
    raise Refused("No question has failed, and no unanswered turn is selected.")
