"""Time and peak memory of reading evidence, each in a new process: `python -m benchmarks.evidence`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from allheard.core.discussion.citations import check_citations
from allheard.core.errors import InputError
from allheard.core.evidence.gather import gather
from allheard.core.limits import MB
from allheard.core.redact import Redactor

SIZES = (5, 49, 60)
LINE = "The queue kept 1,024 jobs while the worker restarted, and lost none of them.\n"


def fill(path, size, line=LINE):
    with path.open("w") as file:
        file.writelines(line for _ in range(size // (len(line) + 1)))  # a diff adds a sign to each


def prepare(kind, folder, size):
    if kind == "folder":
        for number in range(size // 10_000):
            (folder / str(number // 50)).mkdir(exist_ok=True)
            fill(folder / str(number // 50) / f"{number}.txt", 10_000)
    elif kind == "html":
        fill(folder / "page.html", size, f"<p>{LINE.replace('queue', '<b>queue</b>')}</p>")
    else:
        fill(folder / "notes.txt", size)
    if kind == "diff":
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        subprocess.run(["git", "add", "."], cwd=folder, check=True)


def measure(kind, folder):
    started = time.perf_counter()
    try:
        paths, diff = ([], "") if kind == "diff" else (["."], None)
        gathered = gather(paths, diff, base=Path(folder), redactor=Redactor())
    except InputError:
        print(f"refused in {time.perf_counter() - started:.2f} s")
        return
    if kind == "citations":
        answer = " ".join(f'[S1: "lost {number} of them"]' for number in range(20))
        started = time.perf_counter()
        check_citations(answer, {1: gathered.documents[0].text})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MB if sys.platform == "darwin" else 1024)
    print(f"{time.perf_counter() - started:.2f} s, {peak:.0f} MB")


def main():
    for kind in ("file", "folder", "diff", "html", "citations"):
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                prepare(kind, Path(folder), size * MB)
                print(f"{kind:10}{size:3} MB: ", end="", flush=True)
                subprocess.run([sys.executable, "-m", "benchmarks.evidence", kind, folder], check=True)


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
