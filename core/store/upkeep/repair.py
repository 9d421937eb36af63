"""Setting a damaged store aside and building a new one. Dying at any point leaves work that is taken up."""

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing, suppress
from itertools import count as numbers
from pathlib import Path

from allheard.core.files import make_folder, private, with_suffix
from allheard.core.home import Home
from allheard.core.store.processes.locks import is_held, owners_locks
from allheard.core.store.sqlite.batch import Batch
from allheard.core.store.sqlite.connections import creating, transaction
from allheard.core.store.upkeep.backup_files import backups_of
from allheard.core.store.upkeep.salvage import Loss, Salvage, refuse_newer
from allheard.core.text import count, one_line

_REPORT = "report.txt"
_LINES_IN_NOTICE = 10
_DISCUSSIONS_AT_ONCE = 100


def repair(home: Home, cause: str, in_hand: Collection[str]) -> str:
    """It returns what to tell the user."""
    folder, final = home.repairing, _free_name(home)
    damaged = folder / home.database.name
    if not (home.database.exists() and (damaged.exists() or (folder / _REPORT).exists())):
        for path in (home.database, *backups_of(home)[:1]):
            refuse_newer(path)
        make_folder(folder)
        for suffix in ("", "-wal", "-shm"):
            if (path := with_suffix(home.database, suffix)).exists():
                path.replace(with_suffix(damaged, suffix))
        with creating(home.database) as rebuilt:
            report = f"The store was damaged ({cause}). {_rebuild(rebuilt, home, damaged, in_hand)}\n"
            with open(folder / _REPORT, "w", encoding="utf-8", errors="replace", opener=private) as file:
                file.write(report)
    folder.rename(final)
    return _notice(final)


def repaired_since(home: Home, since: float) -> str:
    """What to tell the user when another process has put a new file in the place of ours."""
    with suppress(OSError, ValueError):
        made, folder = max(
            (path.stat().st_mtime, path.parent) for path in home.data.glob(f"damaged-*/{_REPORT}")
        )
        if made >= since - 2:  # File times are coarse.
            return _notice(folder)
    return f"Another program has replaced {home.database}."


def _notice(folder: Path) -> str:
    lines = []
    with suppress(OSError):
        lines = (folder / _REPORT).read_text(encoding="utf-8", errors="replace").splitlines()
    if (more := len(lines[_LINES_IN_NOTICE:-1])) > 1:
        lines[_LINES_IN_NOTICE:-1] = [f"The report names {more:,} more."]
    return " ".join([*lines, f"The damaged store and this report are kept in {folder}."])


def _rebuild(rebuilt: sqlite3.Connection, home: Home, damaged: Path, in_hand: Collection[str]) -> str:
    """It returns what came of it, with a line for each discussion that lacks something."""
    with closing(sqlite3.connect("", isolation_level=None)) as scratch, transaction(rebuilt):
        salvage = Salvage(scratch)
        whole = salvage.read(damaged)
        backup = _read_backups(home, salvage)
        kept, losses = _fill(rebuilt, salvage, in_hand)
        _carry_on(rebuilt, salvage, home)
    readable = "all that could still be read"
    why = "no backup is whole" if backups_of(home) else "there is no backup"
    source = f"the backup of {backup} and {readable}" if backup else f"{readable}, as {why}"
    opening = f"It was rebuilt from {source}, and holds {count(kept, 'discussion')}."
    return "\n".join([opening, *losses, " ".join(_doubts(whole, backup, bool(losses)))])


def _free_name(home: Home) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    paths = (home.data / f"damaged-{stamp}{f'-{number}' if number > 1 else ''}" for number in numbers(1))
    return next(path for path in paths if not path.exists())


def _read_backups(home: Home, salvage: Salvage) -> str | None:
    """It reads from the latest backup to the first that is whole, and returns the time of that one."""
    for path in backups_of(home):
        with suppress(OSError):
            if salvage.read(path) >= {"events", "texts"}:
                return time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
    return None


def _fill(rebuilt: sqlite3.Connection, salvage: Salvage, in_hand: Collection[str]) -> tuple[int, list[str]]:
    batch, losses, keys, kept = Batch(0), [], set[str | None](), set(in_hand)
    for number, found in enumerate(salvage.discussions(), 1):
        if record := found.record:
            record.key = None if record.key in keys else record.key
            keys.add(record.key)
            record.add_rows(batch)
            kept.add(found.name)
        if (not record or len(record.bodies) < found.events or found.texts) and found.name not in in_hand:
            losses.append(_in_words(found))
        if number % _DISCUSSIONS_AT_ONCE == 0:
            batch.write(rebuilt)
            batch = Batch(0)
    batch.write(rebuilt)
    return len(kept), losses


def _carry_on(rebuilt: sqlite3.Connection, salvage: Salvage, home: Home) -> None:
    """Running processes need these rows in order to go on."""
    rebuilt.executemany("INSERT OR IGNORE INTO drafts VALUES (?, ?, ?, ?)", salvage.drafts)
    # They remember the last number that they saw, and any lost one is lower than this.
    counted = [(table, time.time_ns() // 1000) for table in ("commands", "streams", "breakers")]
    rebuilt.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", counted)
    rebuilt.executemany("INSERT OR IGNORE INTO commands VALUES (?, ?, ?, ?, ?)", salvage.commands)
    rebuilt.execute("DELETE FROM commands WHERE discussion NOT IN (SELECT id FROM discussions)")
    driving = [(path.name,) for path in owners_locks(home.locks) if is_held(path)]
    rebuilt.executemany("INSERT INTO awaited VALUES (?)", driving)


def _in_words(loss: Loss) -> str:
    which = f'{loss.name} ("{one_line(loss.title, 50)}")' if loss.title else loss.name
    if loss.record is None:
        return f"{which} is lost."
    discussion, parts = loss.record.discussion, []
    if events := loss.events - len(loss.record.bodies):
        answers = sum(task.answer is not None for task in discussion.tasks.values())
        parts.append(
            f"its last {count(events, 'event')} (it keeps {count(answers, 'answer')}, and can be resumed)"
        )
    if loss.texts:
        parts.append(f"the words of {count(loss.texts, 'text')} (marked where they stood)")
    return f"{which} lacks {' and '.join(parts)}."


def _doubts(whole: set[str], backup: str | None, any_loss: bool) -> list[str]:
    doubts = []
    if not whole & {"events", "discussions"}:
        since = f"after {backup}" if backup else "in it"
        doubts.append(f"Anything{' else' * any_loss} that was stored {since} may be lost without a trace.")
    if "drafts" not in whole:
        doubts.append("Unsent drafts may be lost.")
    if "commands" not in whole:
        doubts.append("Commands that had not yet taken effect may be lost.")
    return doubts or ["Nothing else is missing." if any_loss else "Nothing is missing."]
