"""The interfaces see core's inner rooms through these names alone.

Beside them, an interface may import the result, the small helpers, and the entry of each job that only some
commands load. The contract in `pyproject.toml` lists those. A rule never belongs here: ask the result.
"""

from allheard.core.changes.diff import parse_diff
from allheard.core.discussion import commands, events
from allheard.core.discussion.first_choices import option_name
from allheard.core.discussion.inbox import FailedQuestion, by_cause
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.positions import VOTES
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import POSITION_WORDS, source_note, verdict_line
from allheard.core.engine.agent import AgentAccess
from allheard.core.engine.api import Engine, connect
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.engine.start.material import read_material, refuse_key_file
from allheard.core.engine.start.preflight import Preflight
from allheard.core.evidence.documents import NothingToRead
from allheard.core.findings.finding import Finding
from allheard.core.planning.plan import next_attempts
from allheard.core.recovery.faults import Fault
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import panel_names, seats_for
from allheard.core.settings.presets import presets
from allheard.core.settings.schema import Settings
from allheard.core.settings.types import type_names
