"""A finding is one fault, with what each voter said of it. Its standing follows from that alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from allheard.core.findings.merging import best
from allheard.core.findings.report import SEVERITIES, FindingSeverity, Report

OpinionWord = Literal["blocker", "major", "minor", "wrong", "unsure", "fixed"]
FindingStanding = Literal["blocks", "unsettled", "agreed", "single", "refuted", "dismissed"]
Past = Literal["open", "blocker", "confirmed", "refuted", "dismissed"]
UserRuling = Literal["dismissed", "confirmed"]

STANDINGS: tuple[FindingStanding, ...] = get_args(FindingStanding)
_WRONG = ("wrong", "fixed")
_LESS_THAN_A_BLOCKER = ("major", "minor", *_WRONG)


class Opinion(Struct, frozen=True, omit_defaults=True):
    word: OpinionWord
    reason: str = ""


class Carried(Struct, frozen=True, omit_defaults=True):
    """An earlier review left this finding behind."""

    number: int
    expert: str
    model: str
    report: Report
    past: Past
    reason: str = ""


class Raised(NamedTuple):
    expert: str
    model: str
    report: Report


class Held(NamedTuple):
    """A voter holds this opinion of a finding now."""

    opinion: OpinionWord
    reason: str
    model: str
    checked: bool = False
    """The voter was asked about the finding, and did not come to it alone."""
    as_blocker: bool = False
    """The finding was put to the voter as a blocker."""


@dataclass(slots=True)
class Finding:
    number: int
    reports: list[Raised] = field(default_factory=list)
    opinions: dict[str, Held] = field(default_factory=dict)
    ruling: UserRuling | None = None
    ruling_reason: str = ""
    past: Past | None = None
    """It stood so when it was carried over from an earlier review."""
    past_reason: str = ""
    was_a_blocker: bool = False
    overruled: bool = False
    standing: FindingStanding = "single"

    @property
    def id(self) -> str:
        return f"F{self.number}"

    @property
    def best(self) -> Report:
        """This report states the fault best."""
        return best([raised.report for raised in self.reports])

    @property
    def blocking_voters(self) -> list[str]:
        return [voter for voter, held in self.opinions.items() if held.opinion == "blocker"]

    @property
    def is_contested(self) -> bool:
        """A voter calls it a blocker, and the user has not settled it."""
        return self.was_a_blocker and self.ruling is None and self.calls > self._stays_refuted

    @property
    def is_live_blocker(self) -> bool:
        return self.standing in ("blocks", "unsettled")

    @property
    def calls(self) -> int:
        """So many voters call it a blocker. A carried blocker counts as called so by one, where none does."""
        return len(self.blocking_voters) or self.past in ("blocker", "confirmed")

    @property
    def since(self) -> Literal["new", "open", "fixed"]:
        if self.past is None:
            return "new"
        words = [held.opinion for held in self.opinions.values()]
        mended = (
            self.standing == "refuted"
            and not self._stays_refuted
            and words.count("fixed") > words.count("wrong")
        )
        return "fixed" if mended else "open"

    @property
    def _stays_refuted(self) -> bool:
        """Its code is unchanged, and one voter alone does not reopen it."""
        return self.past == "refuted" and self.calls < 2

    @property
    def models(self) -> int:
        """So many different models hold it real."""
        return len({held.model for held in self.opinions.values() if held.opinion in SEVERITIES})

    @property
    def severity(self) -> FindingSeverity:
        """It is the worst that anyone holds. An overruled call counts only where there is no other."""
        held = {each.opinion for each in self.opinions.values()}
        ranks = (*SEVERITIES[1:], SEVERITIES[0]) if self.overruled else SEVERITIES
        as_raised = min((raised.report.severity for raised in self.reports), key=SEVERITIES.index)
        if self.is_live_blocker:
            return "blocker"
        return next((severity for severity in ranks if severity in held), as_raised)

    def weigh(self, checkers: Mapping[str, str]) -> None:
        """This works the standing out again. `checkers` has the model of each seat that may check."""
        self.was_a_blocker |= bool(self.calls)
        self.overruled = self.ruling != "confirmed" and self._is_overruled(checkers)
        self.standing = self._standing()

    def _is_overruled(self, checkers: Mapping[str, str]) -> bool:
        """A checker who failed or was never heard still counts among the others, so no outage overrules."""
        if not self.was_a_blocker or len(blocking := self.blocking_voters) > 1:
            return False
        if self._stays_refuted:
            return True
        # What the user confirmed last time can be mended, but not argued away.
        counted = ("fixed",) if self.past == "confirmed" else _LESS_THAN_A_BLOCKER
        others = [model for voter, model in checkers.items() if voter not in blocking]
        against = [
            held.model for held in self.opinions.values() if held.as_blocker and held.opinion in counted
        ]
        enough_models = len(set(against)) >= min(2, len(others), len({*others, *against}))
        return bool(against) and len(against) >= min(2, len(others)) and enough_models

    def _standing(self) -> FindingStanding:
        words = [held.opinion for held in self.opinions.values()]
        blockers = self.calls
        real, wrong = sum(word in SEVERITIES for word in words), sum(word in _WRONG for word in words)
        if self.ruling == "dismissed":
            return "dismissed"
        if self.ruling == "confirmed" or (blockers >= 2 and wrong <= blockers):
            return "blocks"
        if blockers and not self.overruled:
            return "unsettled"
        if self._stays_refuted or (wrong >= 2 and wrong > real):
            return "refuted"
        return "agreed" if real >= 2 and real > wrong else "single"
