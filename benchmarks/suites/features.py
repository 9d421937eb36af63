"""Every feature through every interface that has it, small and ten times larger."""

from benchmarks.rig import inputs
from benchmarks.rig.figures import Target
from benchmarks.rig.growth import Feature, growth

_FEATURES = (
    ("start-up", "start_up", inputs.stored, "discussions", 100),
    ("ask", "ask", inputs.long_answers, "KB an answer", 10),
    ("resume", "resume", inputs.interrupted, "answers", 30),
    ("list", "list_all", inputs.stored, "discussions", 100),
    ("search", "search", inputs.stored, "discussions", 100),
    ("show", "show", inputs.long_discussion, "answers", 30),
    ("report", "report", inputs.long_discussion, "answers", 30),
    ("import", "import_", inputs.transcripts, "transcripts", 10),
    ("stats", "stats", inputs.stored, "discussions", 100),
    ("evidence", "evidence", inputs.files, "files of 10 KB", 50),
    ("agenda", "agenda", inputs.agenda, "items", 10),
)


def run(rig):
    table, too_fast = growth(rig, [Feature(*each, each[-1] * 10) for each in _FEATURES], allowed=13)
    yield table
    measured = f"faster: {', '.join(too_fast)}" if too_fast else "none does"
    yield Target("ten times the input", "no feature's time grows faster", measured, not too_fast)
