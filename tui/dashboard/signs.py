"""The sign, word and colour of each state. Colour never carries a state alone."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from allheard.core.recovery.catalog import explain
from allheard.core.result.findings import group_of
from allheard.core.result.tones import TONES, ResultTone
from allheard.core.surface import (
    POSITION_WORDS,
    BreakerView,
    Fault,
    Position,
    State,
    Task,
    Verdict,
    decision_word,
    option_name,
)
from allheard.core.text import duration, one_line

if TYPE_CHECKING:
    from allheard.core.surface import Finding, Intent, LiveText

Colour = ResultTone | Literal["active", "muted"]

TEXTUAL_STYLES: dict[Colour, str] = {
    "good": "$success",
    "fair": "$secondary",
    "warn": "$warning",
    "bad": "$error",
    "active": "$primary",
    "plain": "",
    "muted": "$text-muted",
}


class Sign(NamedTuple):
    symbol: str
    word: str
    tone: Colour

    def __str__(self) -> str:
        return f"{self.symbol} {self.word}"

    @property
    def textual(self) -> tuple[str, str]:
        """`Content.assemble` takes this text and style."""
        return str(self), TEXTUAL_STYLES[self.tone]


_POSITIONS = {
    "PROPOSAL": "◆",
    "SUPPORT": "✓",
    "SUPPORT_WITH_CONDITIONS": "✓",
    "CONCERN": "!",
    "OBJECTION": "‼",
}
_OUTCOMES: dict[str, tuple[str, Colour]] = {
    "approved": ("✓", "good"),
    "rejected": ("✗", "bad"),
    "incomplete": ("?", "warn"),
    "running": ("●", "active"),
    "interrupted": ("‖", "warn"),
    "finished": ("■", "muted"),
    "waiting": ("…", "muted"),
    "answered": ("✓", "good"),
    "failed": ("✗", "bad"),
    "held": ("✗", "bad"),
    "flawed": ("!", "warn"),
    "dropped": ("–", "muted"),
    "looked_up": ("?", "active"),
    "queued": ("○", "muted"),
    "wait": ("↻", "warn"),
    "person": ("›", "active"),
    "verdict": ("■", "active"),
}
_FINDINGS: dict[str, tuple[str, Colour]] = {
    "blocks": ("✗", "bad"),
    "unsettled": ("?", "warn"),
    "agreed": ("!", "fair"),
    "single": ("·", "plain"),
    "refuted": ("–", "muted"),
    "dismissed": ("–", "muted"),
    "blocker": ("✗", "bad"),
    "major": ("!", "warn"),
    "minor": ("·", "fair"),
    "wrong": ("–", "good"),
    "unsure": ("?", "muted"),
    "fixed": ("✓", "good"),
}


def of_position(position: Position) -> Sign:
    word = POSITION_WORDS[position]
    return Sign(_POSITIONS[position], word, TONES.get(word, "plain"))


def of_verdict(verdict: Verdict) -> Sign:
    symbol, tone = _OUTCOMES[verdict.decision]
    return Sign(symbol, decision_word(verdict), "warn" if verdict.provisional else tone)


def of_state(state: State) -> Sign:
    return of_outcome(state, state)


def of_outcome(outcome: str, words: str) -> Sign:
    """`outcome` is that of a discussion, an agenda's item, an attempt, or a span of the timeline."""
    symbol, tone = _OUTCOMES[outcome]
    return Sign(symbol, words, tone)


def of_finding(finding: "Finding") -> Sign:
    return of_opinion(group_of(finding))


def of_opinion(word: str) -> Sign:
    symbol, tone = _FINDINGS[word]
    return Sign(symbol, word, tone)


def of_fault(fault: Fault) -> Sign:
    if fault.kind == "human":
        return Sign("?", "your turn", "warn")
    return Sign("✗", explain(fault, "").label.partition(" until ")[0], "bad")


def of_breaker(breaker: BreakerView, now: float) -> Sign:
    state = breaker.state_at(now)
    if state == "closed":
        return Sign("✓", "closed", "good")
    if state == "half_open":
        return Sign("~", "half open", "warn")
    left = "" if breaker.until is None else f" {duration(breaker.until - now + 0.999)}"
    return Sign("✗", f"open{left}", "bad") if state == "open" else Sign("~", f"throttled{left}", "warn")


def of_task(task: Task, now: float, live: "LiveText | None" = None, intent: "Intent | None" = None) -> Sign:
    """`live` is the text that is arriving for it, and `intent` the attempt that it waits for."""
    if task.answer and task.answer.choice and not task.position:
        return Sign("◇", one_line(option_name(task.answer.choice), 14), "plain")
    if task.answer:
        return of_position(task.position) if task.position else Sign("✓", "done", "good")
    if task.closed:
        return Sign("–", "skipped" if task.skipped else "not needed", "muted")
    if running := task.running:
        if live and live.queued:
            return Sign("○", "queued", "muted")
        doing = "writing" if live and live.text else "thinking" if live and live.thinking else "asked"
        return Sign("●", f"{doing} {_briefly(now - running[-1].started)}", "active")
    if intent and task.failures:
        wait = intent.due - now
        return Sign("↻", f"retry in {_briefly(wait + 0.999)}" if wait > 0 else "retry due", "warn")
    if task.carried:
        return Sign("→", "caught up", "muted")
    return of_fault(task.fault) if task.fault else Sign("○", "waiting", "muted")


def _briefly(seconds: float) -> str:
    return f"{max(0, int(seconds))}s" if seconds < 100 else f"{int(seconds // 60)}m"
