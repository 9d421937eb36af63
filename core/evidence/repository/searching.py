"""Finding a word in a snapshot: its definition with the lines after it, and then its uses."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from allheard.core.evidence.git import literal
from allheard.core.evidence.repository.snapshot import Snapshot
from allheard.core.limits import MB

_FILES_A_WORD = 20
_AFTER_A_DEFINITION = 40
_DIFFERING = 500
_DEFINITIONS = 3
_USES_A_FILE = 12
_DEFINES = r"(?:def|class|function|func|fn|fun|sub|type|interface|struct|enum|trait|module|define|TABLE)"
_GREP = ("grep", "-z", "-I", "-F", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")


class Word:
    def __init__(self, text: str) -> None:
        self.text, word = text, re.escape(text)
        self._whole = re.compile(rf"(?<!\w){word}(?!\w)")
        self._definition = re.compile(
            rf"\b{_DEFINES} (?:\([^()]*\) )?{word}(?!\w)"
            rf"|^(?:(?:export|const|let|var) )*{word} ?(?:[:=]|\(\) ?{{)"
        )

    def rank(self, line: str) -> int:
        """3 is its definition, 2 the word itself, and 1 a longer word that holds it."""
        if self.text not in line:
            return 0
        return 3 if self._definition.search(line) else 2 if self._whole.search(line) else 1


def files_with(snapshot: Snapshot, words: Sequence[Word]) -> dict[str, list[str]]:
    """For each word, the files that hold it, the most telling first.

    Git's lines only choose the files: a key is known by the lines around it, so those are masked whole.
    """
    ranks: dict[str, Counter[str]] = {word.text: Counter() for word in words}
    for path, line in _candidates(snapshot, words) if words else ():
        for word in words:
            if (rank := word.rank(line)) > ranks[word.text][path]:
                ranks[word.text][path] = rank
    return {
        text: [path for path, _ in found.most_common() if not snapshot.barred(path)]
        for text, found in ranks.items()
    }


def first_files(paths: list[str]) -> list[str]:
    return paths[:_FILES_A_WORD]


def excerpts(word: Word, files: dict[str, list[str]]) -> Iterator[tuple[str, list[int]]]:
    """Each file that holds the word, with the numbers of the lines to show."""
    definitions = 0
    for path, lines in files.items():
        hits = sorted((-rank, number) for number, line in enumerate(lines, 1) if (rank := word.rank(line)))
        shown = set()
        for rank, number in hits[:_USES_A_FILE]:
            shown.add(number)
            if rank == -3 and (definitions := definitions + 1) <= _DEFINITIONS:
                shown.update(range(number, _end_of_block(lines, number) + 1))
        if shown:
            yield path, sorted(shown)


def _end_of_block(lines: list[str], start: int) -> int:
    """The last line that is indented below line `start`, or that closes it."""
    indent = len(lines[start - 1]) - len(lines[start - 1].lstrip())
    end = start
    for number, line in enumerate(lines[start : start + _AFTER_A_DEFINITION], start + 1):
        if line[: indent + 1].strip() and not re.match(r"\s*(?:[\])}{]|end\b)", line):
            break
        end = number if line.strip() else end
    return end


def _candidates(snapshot: Snapshot, words: Sequence[Word]) -> Iterator[tuple[str, str]]:
    for path, file in snapshot.changed.items():
        if path in snapshot.entries:
            yield from ((path, line.text) for hunk in file.hunks for line in hunk.lines() if line.new)
    renamed = {file.old_path: path for path, file in snapshot.changed.items() if file.status == "renamed"}
    for path, line in _in_the_revision(snapshot, words):
        if (path := renamed.get(path, path)) in snapshot.entries:
            yield path, line[:1000]


def _in_the_revision(snapshot: Snapshot, words: Sequence[Word]) -> Iterator[tuple[str, str]]:
    """Unpacking takes most of the time, so a file that the work tree has unchanged is searched there."""
    git, revision, scope = snapshot.git, snapshot.repository.revision, snapshot.scope
    patterns = [part for word in words for part in ("-e", word.text)]

    def grep(prefix: str, *where: str) -> Iterator[tuple[str, str]]:
        output = git.start_of(2 * MB, *_GREP, *patterns, *where, succeeds_with=1)
        rows = (row.removeprefix(prefix).partition("\0") for row in os.fsdecode(output).split("\n"))
        return ((path, line) for path, _, line in rows)

    git.switch_off_filters()
    differing = set(git.names("diff-index", "-z", "--name-only", "--ignore-submodules", revision, *scope))
    if (
        len(differing) > _DIFFERING
        or git.text("config", "--bool", "--default=no", "core.sparseCheckout") == "true"
    ):
        yield from grep(f"{revision}:", revision, *scope)
        return
    if differing:
        yield from grep(f"{revision}:", revision, *literal(differing))
    yield from (hit for hit in grep("", "--threads=1", *scope) if hit[0] not in differing)
