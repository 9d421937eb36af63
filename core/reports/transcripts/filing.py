"""How an answer in a review bears on its findings. Our JSON holds that, so an import keeps their ids."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from allheard.core.discussion.outcome import Answer
from allheard.core.findings.finding import Opinion, UserRuling
from allheard.core.findings.report import Report

Number = Annotated[int, Meta(ge=1, le=10**6)]


class Filing(Struct, frozen=True):
    order: int = 0
    """The answers came in this order, and a later opinion replaces an earlier one."""
    withdrawn: bool = False
    subject: str | None = None
    part: int = 0
    asked: tuple[Number, ...] = ()
    asked_as_blockers: tuple[Number, ...] = ()
    reports: tuple[tuple[Number, Report], ...] = ()
    early_blockers: tuple[tuple[Number, Report], ...] = ()
    opinions: dict[Number, Opinion] = {}

    @property
    def mentions(self) -> set[int]:
        return {*self.asked, *self.asked_as_blockers, *self.opinions}

    def added_to(self, answer: Answer, masked: Callable[[str], str]) -> Answer:
        return replace(
            answer,
            reports=tuple(masked_report(report, masked) for _, report in self.reports),
            filed=tuple(number for number, _ in self.reports),
            opinions={n: Opinion(each.word, str(masked(each.reason))) for n, each in self.opinions.items()},
        )


def masked_report(report: Report, masked: Callable[[str], str]) -> Report:
    words = ("title", "text", "path", "quote")
    return replace(report, **{name: str(masked(getattr(report, name))) for name in words})


class RuledFinding(Struct, frozen=True):
    number: int
    choice: UserRuling | None
    reason: str
