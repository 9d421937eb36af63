"""Importing one transcript of 40 turns and reporting on it, up to the limit of 50 MB."""

import json

from allheard.core.limits import MB
from benchmarks.job import MODELS
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.figures import Table, duration, megabytes
from benchmarks.rig.inputs import transcript
from benchmarks.rig.trial import require

_ROUNDS = 10
_REPORTS = ("show", "show --full", "show --full --format html")


def run(rig):
    rows = [(f"{size} MB", *_measure(rig.trial(), int(size * MB))) for size in rig.size((0.5, 5, 49), (0.5,))]
    yield Table(("transcript", "`import`", *(f"`{each}`" for each in _REPORTS)), rows)


def _measure(trial, size):
    (trial.home / "talk.md").write_text(transcript(1, _ROUNDS, size // _ROUNDS // len(MODELS)))
    runs = [trial.run(COMMAND, "import", "talk.md")]
    (stored,) = json.loads(trial.run(COMMAND, "list", "--json").out)
    runs += [trial.run(COMMAND, *each.split(), stored["id"]) for each in _REPORTS]
    require(
        min(len(done.out) for done in runs[-2:]) > 0.9 * size, "A full report lacks part of the transcript."
    )
    trial.discard()
    return [f"{duration(done.seconds)}, {megabytes(done.megabytes)}" for done in runs]
