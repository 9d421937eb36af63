"""A task kind says all that sets one sort of task apart. `kinds/table.py` has a row for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from allheard.core.discussion.events import Event, KindName, Step
from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.replies.positions import Vote
from allheard.core.discussion.setup import Text
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Stage

if TYPE_CHECKING:
    from allheard.core.discussion.state import Discussion
    from allheard.core.discussion.tasks import Task

Moment = Literal["before_the_first_round", "before_the_vote", "after_the_vote", "at_the_result"]
Weight = Literal["decides", "critical", "normal", "superseded"]
Parts = Iterator[str]

Busy = Mapping[str, Step]
"""These tasks, by key, are being asked or are about to be."""

Progress = list[Event] | None
"""A list has the events that move things on, and is empty during a wait. None lets the discussion go on."""


class Asking(NamedTuple):
    """This is what a prompt needs to know of the attempt that it is for."""

    step: Step
    notes: tuple[Text, ...] = ()
    """These stand in for material that does not fit the model."""

    @property
    def compact(self) -> bool:
        return self.step.remedy in ("compact", "condensed")

    def is_late(self, task: Task) -> bool:
        return self.step.stage in ("round_end", "final", "user") and bool(task.failures)


class Reply(NamedTuple):
    """A reply arrived whole, and has yet to prove itself an answer."""

    text: str
    step: Step = Step()
    marks_end: bool = True
    """Its provider can tell a whole reply from one that was cut off."""
    vote: tuple[Vote, str] | None = None
    """A person gave this position and reason beside the text."""


class Fitting(NamedTuple):
    """Making a prompt fit has come to events to record, a fault, the notes to ask with, or a wait."""

    events: tuple[Event, ...] = ()
    fault: Fault | None = None
    notes: tuple[Text, ...] | None = None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TaskKind:
    name: KindName
    purpose: str
    """JSON calls it this."""
    label: Callable[[Task], str]
    answer_is: Literal["speech", "judgement", "correction", "evidence", "instruction"]
    prompt: Callable[[Discussion, Task, Asking], Parts]
    read: Callable[[Discussion, Task, Reply], Answer]
    """It raises `FaultError` where the reply is no answer."""
    later_passes: bool
    """A fault that may pass with time earns another attempt at the end of the round or the discussion."""
    weight: Callable[[Discussion, Task, Verdict], Weight]
    """It says how much a failure matters, which orders the inbox."""
    fit: Callable[[Discussion, Task, Step, Busy, float], Fitting] | None
    """It makes the prompt fit a model that it overflowed. Without it, an overflow is final."""
    prompt_again: Callable[[Discussion, Task], Parts] | None = None
    """It follows an unclear answer, where what is missing is not a position."""
    opens: Mapping[Moment, Callable[[Discussion, Busy, float], Progress]] = field(default_factory=dict)
    """Each of these opens the tasks that are due at its moment, and may hold the discussion up."""
    asks: Literal["expert", "source", "user"] = "expert"
    turn: Literal["lead", "vote"] | None = None
    """It has this place in a round."""
    takes_position: bool = False
    """An answer needs a position, also when it is given by hand."""
    raises_findings: bool = False
    shows_question: bool = False
    """The task's question is written for people to read."""
    holds_up: bool = True
    """The later passes of other tasks wait for its first attempts."""
    code: str | None = None
    """A question to the user waits in the inbox under this error code."""
    wanted: Callable[[Discussion, Task, Stage], bool] = lambda *_: True
    """It says whether recovery at this stage is still of use."""
    needless: Callable[[Discussion, Task], str] = lambda *_: ""
    """It gives the reason to withdraw an unanswered task, if there is one."""
    take_effect: Callable[[Discussion, Task, Answer], None] = lambda *_: None
    """The fold calls it with the answer, to change the state."""

    @property
    def is_speech(self) -> bool:
        return self.answer_is == "speech"
