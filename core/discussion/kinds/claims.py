"""A voter checks the proposal's claims against the sources. What the lead cannot mend is marked."""

from allheard.core.discussion.events import Marked
from allheard.core.discussion.kinds import mend
from allheard.core.discussion.kinds.common import for_a_checker, judgement_on, run
from allheard.core.discussion.replies.claims import mark_claims
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress
from allheard.core.discussion.tasks import Task

CLAIMS = Text("""
Check the proposal against the sources. Find its statements of fact that no source supports. Opinions, \
recommendations, stated assumptions and common knowledge do not count. Reply with one line for each, quoting \
it word for word:

UNSUPPORTED: <the statement>

If there is none, reply with the single word NONE.""")


def check(discussion: Discussion, busy: Busy, now: float) -> Progress:
    lead, has_sources = discussion.proposing_turn, any(each.text for each in discussion.sources.values())
    if not discussion.setup.rules.checks.claims or lead is None or not has_sources:
        return None
    if (events := run(discussion, busy, for_a_checker(discussion, "claims", now, lead))) is not None:
        return events
    unsupported = judgement_on(lead, "claims").unsupported
    if (events := mend.ask_for(discussion, "mend_claims", lead, unsupported, busy, now)) is not None:
        return events
    if correction := _correction(lead):
        # Code sees only that the words are gone. A claim may be back in other words.
        again = for_a_checker(discussion, "claims", now, correction, "-again")
        if (events := run(discussion, busy, again)) is not None:
            return events
    return mark(discussion, busy, now)


def mark(discussion: Discussion, busy: Busy, now: float) -> Progress:
    lead = discussion.proposing_turn if discussion.setup.rules.checks.claims else None
    if lead is None or lead.answer is None or lead.marked:
        return None
    marked = mark_claims(lead.answer.text, judgement_on(_correction(lead) or lead, "claims").unsupported)
    return None if marked == lead.answer.text else [Marked(now, lead.key, Text(marked))]


def _correction(lead: Task) -> Task | None:
    return next((task for task in lead.children_of("mend_claims") if task.answer), None)
