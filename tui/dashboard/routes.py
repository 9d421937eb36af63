"""A screen asks for another with one of these messages, so that no screen imports another."""

from dataclasses import dataclass

from textual.message import Message

UNSETTLED = "unsettled"
"""In place of a question, it stands for the first unsettled finding."""


@dataclass
class OpenDiscussion(Message):
    discussion: str
    task: str | None = None
    """This question is selected first."""


@dataclass
class OpenFollowUp(Message):
    discussion: str
