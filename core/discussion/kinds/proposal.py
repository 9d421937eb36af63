"""The lead writes or revises the proposal."""

from msgspec.structs import replace

from allheard.core.discussion.first_choices import first_choices, tally_line
from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.prompting.material import earlier_reviews, material
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.answers import with_citations_checked
from allheard.core.discussion.replies.choices import NONE, read_choice
from allheard.core.discussion.replies.positions import closing_marker
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts, Reply, Weight
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import one_line

_LAYOUT = """\
Start with a heading of at most eight words that states the decision. Below it, give your recommendation in \
one short paragraph that stands by itself. Then write four sections: Reasons; Alternatives, as a list of \
`**name**: what speaks for it, and why not`; Risks; Assumptions."""

PROPOSE = Text(f"""
You lead the panel. Answer the question with one concrete proposal, which the others will vote on. \
{_LAYOUT}

End with this line:
[POSITION: PROPOSAL]""")

REVISE = Text(f"""
You lead the panel. Revise your proposal, and write it out whole: the voters will not see the old one. \
{_LAYOUT} Close with a section that answers \
each concern and objection: say what you changed, or why the reviewer is wrong. Do not give way just to win \
votes.

End with one line in this form:
[POSITION: PROPOSAL] - what you changed, as one whole sentence""")

NAME_THE_OPTION = Text(f"""

Just above that line, name the option that you propose, as it is written, or {NONE} for something else:
[CHOICE: X]""")

FOLLOW_THE_CHOICES = Text(
    "Each expert made that choice alone. Propose the option with the most choices, or say in your "
    "recommendation why not.\n"
)


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    if tally := tally_line(first_choices(discussion)):
        yield from tagged("first_choices", tally)
        yield FOLLOW_THE_CHOICES
    yield from _the_task(discussion, task, asking)
    if discussion.setup.options:
        yield NAME_THE_OPTION


def _the_task(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    earlier = [each for each in discussion.rounds[: task.round - 1] if discussion.proposal(each)]
    if not earlier:
        alone = (*discussion.tasks_of("opening"), *discussion.tasks_of("choice"))
        for answer in (each.answer for each in alone if each.answer):
            text = f"{answer.choice}: {answer.reason}" if answer.choice and asking.compact else answer.text
            yield from tagged("independent_answer", one_line(text, 600) if asking.compact else text)
        yield PROPOSE
        return
    yield from tagged("your_proposal", discussion.proposal(earlier[-1]) or "")
    yield from earlier_reviews(earlier[-1], asking.compact)
    if task.question:
        yield from tagged("quality_check", task.question)
    yield REVISE


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    text, marker = reply.text, closing_marker(reply.text)
    if marker is None and not reply.marks_end:
        raise FaultError(Fault("bad_output", "The proposal has no closing marker, so it may be cut off."))
    if marker and not marker.reason and not text[: marker.start].strip(" \n*_#"):
        raise FaultError(Fault("bad_output", "The proposal is a marker and nothing else."))
    answer = with_citations_checked(discussion, text, "PROPOSAL", marker.reason if marker else "")
    chosen = read_choice(text, discussion.setup.options) if discussion.setup.options else None
    return replace(answer, choice=chosen.option or NONE) if chosen else answer


def weight(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    awaited = task.round > (verdict.round or 0) and task is discussion.latest_turn(task.expert)
    return "decides" if awaited else "superseded"


def void_earlier_votes(discussion: Discussion, task: Task, answer: Answer) -> None:
    """Only an imported round has votes before its proposal. They were not about this text."""
    if (round_ := discussion.rounds[task.round - 1]) is discussion.voted_round:
        for turn in round_.votes.values():
            if turn.answer is not None:
                if turn.answered_by:
                    turn.answered_by.partial = turn.answer.text
                turn.answer = turn.answered_at = turn.answered_by = None
