"""Time and peak memory of reading evidence, up to its limit and past it."""

import json
import shutil

from allheard.core.limits import EVIDENCE_BYTES, MB
from benchmarks.rig.figures import Table, duration, megabytes
from benchmarks.rig.trial import probe, require

_KINDS = ("file", "folder", "diff", "html", "citations")
_LINE = "The queue kept 1,024 jobs while the worker restarted, and lost none of them.\n"


def run(rig):
    sizes = rig.size((5, 49, 60), (1,))
    rows = [(kind, *(_measure(rig.trial(), kind, size * MB) for size in sizes)) for kind in _KINDS]
    yield Table(("evidence", *(f"{size} MB" for size in sizes)), rows)


def _measure(trial, kind, size):
    (folder := trial.home / "project").mkdir()
    _prepare(kind, folder, size)
    for arguments in (["init", "-q"], ["add", "."]) if kind == "diff" else ():
        trial.run(shutil.which("git"), "-C", folder, *arguments)
    done = trial.run(*probe("reading"), kind, folder)
    trial.discard()
    found = json.loads(done.out)
    refused = size > EVIDENCE_BYTES
    require(
        found["read"] == 0 if refused else found["read"] > size / 2, f"{kind}: {found['read']:,} were read."
    )
    return f"{'refused in ' * refused}{duration(found['seconds'])}, {megabytes(done.megabytes)}"


def _prepare(kind, folder, size):
    if kind == "folder":
        for number in range(size // 10_000):
            (folder / str(number // 50)).mkdir(exist_ok=True)
            _fill(folder / str(number // 50) / f"{number}.txt", 10_000)
    elif kind == "html":
        _fill(folder / "page.html", size, f"<p>{_LINE.replace('queue', '<b>queue</b>')}</p>")
    else:
        _fill(folder / "notes.txt", size)


def _fill(path, size, line=_LINE):
    with path.open("w") as file:
        file.writelines(line for _ in range(size // (len(line) + 1)))  # A diff adds a sign to each.
