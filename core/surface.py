"""The interfaces see core's inner rooms through these names alone.

Beside them, an interface may import the result, the small helpers, and the entry of each job that only some
commands load. The contract in `pyproject.toml` lists those. A rule never belongs here: ask the result.
"""

from allheard.core.background import waited
from allheard.core.changes.change import Change, LeftOut
from allheard.core.changes.diff import FileDiff, Hunk, Line, parse_diff
from allheard.core.changes.material import files_of
from allheard.core.discussion import commands, events
from allheard.core.discussion.commands import Command, Retry, Skip, Unskip
from allheard.core.discussion.cost import dollars
from allheard.core.discussion.events import FindingRuled, Skipped, Step
from allheard.core.discussion.first_choices import option_name
from allheard.core.discussion.inbox import FailedQuestion, by_cause
from allheard.core.discussion.kinds.fetch import ARCHIVE
from allheard.core.discussion.outcome import Judgement, Verdict
from allheard.core.discussion.prompting.prompts import prompt_for
from allheard.core.discussion.prompting.roles import find_role, roles, search_roles
from allheard.core.discussion.replies.own_words import REASONING_TAG, outside_reasoning
from allheard.core.discussion.replies.positions import VOTES, Position, without_marker
from allheard.core.discussion.setup import HUMAN, Mode, Seat, Setup, Text
from allheard.core.discussion.standings import latest_vote
from allheard.core.discussion.state import Discussion, Source, State
from allheard.core.discussion.task_kind import Asking
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.discussion.wording import (
    POSITION_WORDS,
    before_the_start,
    decision_word,
    shared_model_note,
    source_note,
    verdict_line,
)
from allheard.core.effort import EFFORTS, REVIEW_EFFORT
from allheard.core.engine.agent import AgentAccess
from allheard.core.engine.api import Engine, connect
from allheard.core.engine.follow import Update
from allheard.core.engine.history import Draft, History
from allheard.core.engine.run.streams import LiveText
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.engine.start.material import read_material, refuse_key_file
from allheard.core.engine.start.preflight import Preflight
from allheard.core.evidence.documents import NothingToRead
from allheard.core.findings.finding import Finding
from allheard.core.planning.actions import Intent
from allheard.core.planning.plan import next_attempts
from allheard.core.recovery.breaker import BreakerView, scope_for, scopes_of
from allheard.core.recovery.faults import Fault
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import members_of, panel_names, seats_for
from allheard.core.settings.presets import presets
from allheard.core.settings.schema import DashboardSettings, ExpertSettings, Settings
from allheard.core.settings.types import rules_for, type_names
