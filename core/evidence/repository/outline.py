"""A map of files that fits a size: each folder with its files, or with their number where they are many."""

from collections import deque
from collections.abc import Sequence

from allheard.core.evidence.repository.snapshot import Snapshot
from allheard.core.text import byte_count, one_line

_NAMES_A_FOLDER = 150


def outline(snapshot: Snapshot, paths: Sequence[str], limit: int) -> str:
    """It goes breadth first, so that a large repository shows its top folders, and a small one every file."""
    rows, pending = [], deque([("", paths)])
    while pending:
        folder, inside = pending.popleft()
        files, below = list[str](), dict[str, list[str]]()
        for path in inside:
            name, slash, _ = path[len(folder) :].partition("/")
            (below.setdefault(name, []) if slash else files).append(path)
        names = [f"{name}/ ({len(held)})" for name, held in below.items()]
        names += [path[len(folder) :] for path in files[: _NAMES_A_FOLDER * 2] if not snapshot.barred(path)]
        more = len(below) + len(files) - _NAMES_A_FOLDER
        row = f"{folder or './'}: {', '.join(names[:_NAMES_A_FOLDER])}{f', and {more} more' * (more > 0)}"
        if files or len(below) > 1:  # A chain of single folders needs no rows of its own.
            row = one_line(row, max(1, limit // 2)) + "\n"
            if (limit := limit - byte_count(row)) < 100:
                break
            rows.append(row)
        pending += (
            (f"{folder}{name}/", held) for name, held in below.items() if snapshot.admits(f"{folder}{name}/")
        )
    return "".join(sorted(rows))
