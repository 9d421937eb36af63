"""The first choices open a result, since they were made alone."""

from typing import NamedTuple

from allheard.core.discussion.first_choices import OptionTally, first_choices, option_name, tally_line
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import source_note
from allheard.core.text import listed


class FirstChoices(NamedTuple):
    tallies: list[OptionTally]
    """Every option is here, the most chosen first."""
    asked: list[Task]
    proposed: str | None
    """The lead's last version names this option. It is None where the lead named none."""

    @property
    def line(self) -> str:
        return f"First choices: {tally_line(self.tallies) or 'none yet'}"

    @property
    def grid(self) -> list[list[str]]:
        """Below its head there is one row for each expert, with a mark under the option that it chose."""
        marks = (
            ["●" * bool(task.answer and task.answer.choice == each.option) for each in self.tallies]
            for task in self.asked
        )
        rows = ([chooser(task), *marked] for task, marked in zip(self.asked, marks, strict=True))
        return [["Expert", *(each.name for each in self.tallies)], *rows]

    @property
    def remarks(self) -> list[str]:
        """These sentences keep the tally and the verdict from being misread."""
        sentences = []
        if unheard := [
            task.expert for task in self.asked if not task.answer and (task.failures or task.closed)
        ]:
            sentences.append(f"No choice came from {listed(unheard)}.")
        most = self._most_chosen
        if self.proposed and self.proposed not in most:
            chosen = listed([*map(option_name, most)])
            sentences.append(
                f"The lead proposes {self.proposal_name}, although {chosen} had the most choices."
            )
        elif self.proposed:
            sentences.append(self.broken_tie or f"The lead proposes {self.proposal_name}.")
        return sentences

    @property
    def broken_tie(self) -> str:
        """The sentence is empty unless the lead proposes one of several options with the most choices."""
        most = self._most_chosen
        if self.proposed not in most or len(most) == 1 or not self.tallies[0].choosers:
            return ""
        others = listed([option_name(each) for each in most if each != self.proposed])
        return f"The lead proposes {self.proposal_name}, and so breaks its tie with {others}."

    @property
    def _most_chosen(self) -> list[str]:
        return [each.option for each in self.tallies if len(each.choosers) == len(self.tallies[0].choosers)]

    @property
    def proposal_name(self) -> str:
        is_listed = self.proposed and option_name(self.proposed) == self.proposed
        return self.proposed if self.proposed and is_listed else "an option of its own"


def choices_of(discussion: Discussion) -> FirstChoices | None:
    if not discussion.setup.options:
        return None
    round_ = discussion.voted_round
    proposal = round_.lead.answer if round_ and round_.lead else None
    return FirstChoices(
        first_choices(discussion), [*discussion.tasks_of("choice")], proposal.choice if proposal else None
    )


def chooser(task: Task) -> str:
    return f"{task.expert} ({note})" if (note := source_note(task)) else task.expert
