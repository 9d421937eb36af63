"""One file's patch as text: cut from git's output, or made where git's own cannot be read."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from allheard.core.evidence.git import Git
from allheard.core.limits import EVIDENCE_BYTES, MB

CONTEXT = 10
# With --text, no attribute can pass a text file off as binary.
PLAINLY = (f"-U{CONTEXT}", "--text", "--no-ext-diff", "--no-textconv")
_NEXT_FILE = b"\ndiff --git "
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', **{code: f"\\{code:03o}" for code in (*range(32), 127)}}


def sections(output: IO[bytes]) -> Iterator[bytes]:
    """Each file's part of a patch. One that is over the limit comes at once, cut just past it."""
    held, skipping = bytearray(), False
    while block := output.read(MB):
        searched = max(0, len(held) - len(_NEXT_FILE))
        held += block
        while (end := held.find(_NEXT_FILE, searched)) >= 0:
            if not skipping:
                yield bytes(held[: end + 1])
            del held[: end + 1]
            searched, skipping = 0, False
        if len(held) > EVIDENCE_BYTES + MB:
            if not skipping:
                yield bytes(held)
            del held[: -len(_NEXT_FILE)]
            skipping = True
    if held and not skipping:
        last = bytes(held)
        held.clear()
        yield last


def start_of_whole(hunk: bytes) -> bytes:
    """The first bytes of a file that is added or deleted, from the start of its one hunk."""
    return b"\n".join(line[1:] for line in hunk.split(b"\n")[1:] if not line.startswith(b"\\"))


def new_file_header(path: str, mode: str) -> str:
    escaped = path.translate(_ESCAPES)
    old, new = (f"{side}/{path}" if escaped == path else f'"{side}/{escaped}"' for side in "ab")
    end = "\t\n" if " " in path else "\n"
    return f"diff --git {old} {new}\nnew file mode {mode}\n--- /dev/null\n+++ {new}{end}"


def all_added(text: str) -> str:
    if not text:
        return ""
    body = text.removesuffix("\n")
    lines, end = body.count("\n") + 1, "\n" if text.endswith("\n") else "\n\\ No newline at end of file\n"
    return f"@@ -0,0 +1,{lines} @@\n+" + body.replace("\n", "\n+") + end


def hunks_between(old: str, new: str) -> str:
    """Git compares them, since difflib's time grows with the square of a file's length."""
    if old == new:
        return "(Only its encoding or its NUL bytes changed.)\n"
    if not old:
        return all_added(new)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(text.encode())
        command = ("diff", "--no-index", "--no-color", *PLAINLY, "old", "new")
        with Git(Path(folder)).output(*command, succeeds_with=1) as output:
            return "".join(output.read().decode().partition("\n@@ ")[1:])[1:]
