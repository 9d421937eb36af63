"""The result of a discussion. The dashboard, the command line, MCP, the reports and JSON only write it."""

from functools import cached_property
from typing import NamedTuple

from allheard.core.discussion.cost import Cost, cost_of
from allheard.core.discussion.inbox import FailedQuestion, by_cause, inbox_of
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.replies.choices import without_choice
from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.standings import findings_of
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import verdict_line
from allheard.core.findings.finding import Finding
from allheard.core.result.caveats import caveats
from allheard.core.result.choices import FirstChoices, choices_of
from allheard.core.result.findings import progress_of
from allheard.core.result.limitations import limitations_of
from allheard.core.result.offers import Offer, OfferName, offer
from allheard.core.result.points import Point, merged_points, points_of
from allheard.core.result.proposal import ProposalChange, changes, recommendation
from allheard.core.result.reads import reads_in_sections
from allheard.core.result.sections import (
    ResultSection,
    choices_in_sections,
    findings_in_sections,
    sections_of,
)
from allheard.core.result.tones import ResultTone
from allheard.core.result.voices import Votes, votes_of


class Cause(NamedTuple):
    """Open questions that one remedy would mend."""

    questions: list[FailedQuestion]
    tasks: list[Task]

    @property
    def labels(self) -> str:
        return ", ".join(task.label for task in self.tasks)

    @property
    def sentence(self) -> str:
        return self.questions[0].explain().sentence


class Result:
    """A result belongs to one state of its discussion. Each part is worked out when it is first read."""

    def __init__(self, discussion: Discussion) -> None:
        self.discussion = discussion
        self.verdict = verdict_of(discussion)

    @property
    def headline(self) -> str:
        return verdict_line(self.verdict)

    @property
    def tone(self) -> ResultTone:
        if self.verdict.decision == "rejected":
            return "bad"
        return "good" if self.verdict.decision == "approved" and not self.verdict.provisional else "warn"

    @cached_property
    def caveats(self) -> list[str]:
        return caveats(self.discussion, self.verdict)

    @cached_property
    def choices(self) -> FirstChoices | None:
        """Their line stands above the headline. It is None where no options were given."""
        return choices_of(self.discussion)

    @cached_property
    def recommendation(self) -> str:
        return recommendation(self.discussion)

    @cached_property
    def proposal(self) -> str:
        """The lead's last version, whole. A review has none."""
        round_ = self.discussion.voted_round
        answer = round_.lead.answer if round_ and round_.lead else None
        return (without_choice(without_marker(answer.text)) or str(answer.text)) if answer else ""

    @cached_property
    def changes(self) -> list[ProposalChange]:
        return changes(self.discussion)

    @cached_property
    def votes(self) -> Votes:
        return votes_of(self.discussion, self.verdict)

    @cached_property
    def findings(self) -> list[Finding]:
        """Only a review has them. What blocks comes first."""
        return findings_of(self.discussion)

    @property
    def progress(self) -> str:
        """It reads like "2 fixed, 1 still open, 1 new", where a review follows another."""
        return progress_of(self.findings)

    @cached_property
    def points(self) -> list[Point]:
        """In a review they are only the reasons of voters whose words no finding holds."""
        votes = self.votes.all
        if self.discussion.setup.mode == "review":
            raisers = {raised.expert for finding in self.findings for raised in finding.reports}
            raisers |= {voter for finding in self.findings for voter in finding.blocking_voters}
            votes = [each for each in self.votes.in_favour + self.votes.against if each.expert not in raisers]
        return points_of(self.discussion, votes)

    @cached_property
    def dissent(self) -> Point | None:
        """The reason of the strongest vote against, with everyone who gave it."""
        strongest = self.votes.against[:1]
        return next((point for point in self.points for voice in strongest if voice in point.raised), None)

    @cached_property
    def limitations(self) -> list[Limitation]:
        found = limitations_of(self.discussion, self.verdict) + merged_points(self.points)
        return list(dict.fromkeys(found))

    @cached_property
    def scores(self) -> list[tuple[Task, float]]:
        """Each quality check with its score out of 10, which is a model's judgement."""
        judged = ((task, task.answer and task.answer.judgement) for task in self.discussion.tasks.values())
        return [(task, each.score) for task, each in judged if each and each.score is not None]

    @cached_property
    def inbox(self) -> list[FailedQuestion]:
        return inbox_of(self.discussion, self.verdict)

    @cached_property
    def causes(self) -> list[Cause]:
        groups = by_cause(self.inbox)
        return [Cause(group, [self.discussion.task(each.id) for each in group]) for group in groups]

    @cached_property
    def cost(self) -> Cost:
        return cost_of(self.discussion.tasks.values())

    @cached_property
    def sections(self) -> list[ResultSection]:
        """What follows the verdict and its caveats, in order. No section is empty."""
        approved = self.verdict.decision == "approved"
        of_the_vote = sections_of(
            approved, self.recommendation, self.changes, self.dissent, self.points, self.limitations
        )
        first = choices_in_sections(self.choices) + findings_in_sections(self.findings)
        return first + of_the_vote + reads_in_sections(self.discussion)

    @property
    def may_continue(self) -> bool:
        """The user's `continue` would take this verdict further."""
        continued = verdict_of(self.discussion, if_continued=True)
        return self.verdict.decision == "incomplete" and continued.decision == "approved"

    def offer(self, name: OfferName, task: Task | None = None) -> Offer:
        return offer(self.discussion, name, task)
