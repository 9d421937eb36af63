"""What people read about a discussion, as plain data. Whoever shows these texts makes them safe."""

from allheard.core.reports.digest.attempts import AttemptRecord, ProtocolStep, attempt_history
from allheard.core.reports.digest.diff import DiffLine, proposal_diff, text_diff
from allheard.core.reports.digest.findings import Finding, findings, merged_findings
from allheard.core.reports.digest.opening import Change, changes, recommendation
from allheard.core.reports.digest.timeline import Span, timeline
from allheard.core.reports.digest.voices import (
    Conflict,
    Voice,
    VoteChange,
    conflict,
    minority,
    strongest_dissent,
    vote_changes,
)

__all__ = [
    "AttemptRecord",
    "Change",
    "Conflict",
    "DiffLine",
    "Finding",
    "ProtocolStep",
    "Span",
    "Voice",
    "VoteChange",
    "attempt_history",
    "changes",
    "conflict",
    "findings",
    "merged_findings",
    "minority",
    "proposal_diff",
    "recommendation",
    "strongest_dissent",
    "text_diff",
    "timeline",
    "vote_changes",
]
