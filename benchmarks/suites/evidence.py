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
    counts = rig.size((1000, 100_000), (100,))
    times = [_look_ups(rig.trial(), files) for files in counts]
    rows = [(name, *(duration(each[name]) for each in times)) for name in times[0]]
    yield Table(("with `--repo`", *(f"{files:,} files" for files in counts)), rows)


def _look_ups(trial, files):
    for number in range(files):
        (folder := trial.home / "project" / str(number // 2000) / str(number // 50)).mkdir(
            parents=True, exist_ok=True
        )
        (folder / f"{number}.py").write_text(f"def job_{number}():\n" + f"    # {_LINE}" * 36)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for arguments in (
        ["init", "-q"],
        ["add", "."],
        ["commit", "-qm", "All"],
        ["repack", "-adq", "--window=0"],
    ):
        trial.run(shutil.which("git"), "-C", trial.home / "project", *identity, *arguments)
    done = trial.run(*probe("looking_up"), trial.home / "project")
    trial.discard()
    return json.loads(done.out)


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
