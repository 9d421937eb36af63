"""The one parser of diffs.

It takes any text and loses none of it: `str(parse_diff(text)) == text`. Diff libraries refuse a patch that
was cut or edited, or drop what they do not understand, and here either would let lines pass unread.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from msgspec import Struct

LineSign = Literal[" ", "+", "-"]
FileStatus = Literal["added", "deleted", "renamed", "copied", "modified"]

_NAMES = r"--- .*\n\+\+\+ .*\n(?=@@)"
# The others are what `diff -r` writes for a binary file, and `git diff --submodule` for a submodule.
_OPENING = (
    rf"diff --(?:git|cc|combined) |(?:diff -.*\n)?{_NAMES}"
    r"|Binary files .* and .* differ *\r?$|Submodule .* (?:contains \w+ content\r?$|\w{7,}\.{2,3}\w{7,})"
)
_FILE = re.compile(rf"^(?:{_OPENING})", re.MULTILINE)
_HEADER = re.compile(
    r".*\n?(?>(?:(?:(?:(?:old|new|new file|deleted file) )?mode|(?:dis)?similarity index|index"
    r"|(?:rename|copy) (?:from|to)) .*\n?)*)"
    r"(?:(?:--- .*\n)?\+\+\+ .*\n?|Binary files .*\n?"
    r"|GIT binary patch\n(?:(?:literal|delta) \d+\n(?:[A-Za-z]\S+\n)*\n?)*)?"
)
_RANGES = re.compile(r"(@@+) -(\d{1,9})(?:,(\d{1,9}))? (?:-[\d,]+ )*\+(\d{1,9})(?:,(\d{1,9}))? @@+ ?(.*)\n?")
_SIGNED = re.compile(r"(?:[ +\\-].*+\n?|\n)*")
_STRAY = re.compile(rf"(?:(?!{_NAMES}|-- *\r?\n)[+\\-].*+\n?| .*+\n?)*")
_NEXT = re.compile(rf"^(?:@@+ -\d|{_OPENING})", re.MULTILINE)
_PREAMBLE = re.compile(
    r"\s*\Z|(?:commit |From )?[0-9a-f]{7,64}\b|(?:tag|Index:|Only in|diff -\S+|# HG) | \S.* \| +(?:\d|Bin)"
)
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ESCAPES = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))


class Line(NamedTuple):
    sign: LineSign
    old: int | None
    """Its number before the change. An added line has none."""
    new: int | None
    """Its number after the change. A removed line has none."""
    text: str


class Hunk(Struct, frozen=True):
    header: str
    body: str
    old_start: int
    new_start: int
    heading: str = ""
    """The function or section that git names after the ranges."""
    sound: bool = True
    """It has the lines that its header counts. If not, it reaches to the next hunk or file."""
    columns: int = 1
    """The signs before each line: a merge has one for each parent."""

    def __str__(self) -> str:
        return self.header + self.body

    def lines(self) -> Iterator[Line]:
        old, new, columns = self.old_start, self.new_start, self.columns
        for row in self.body.removesuffix("\n").split("\n") if self.body else ():
            signs = row[:columns]
            if signs.strip(" +-"):
                if self.sound:  # "\ No newline at end of file"
                    continue
                signs = ""
            sign = "-" if "-" in signs else "+" if "+" in signs else " "
            text = row[len(signs) :]
            yield Line(cast(LineSign, sign), None if sign == "+" else old, None if sign == "-" else new, text)
            old += sign != "+"
            new += sign != "-"

    def count(self, sign: LineSign) -> int:
        if self.columns > 1:
            return sum(line.sign == sign for line in self.lines())
        return self.body.count(f"\n{sign}") + self.body.startswith(sign)


class FileDiff(Struct, frozen=True):
    path: str
    """Its path after the change, or the one that it had, if it is deleted."""
    old_path: str
    status: FileStatus
    header: str
    hunks: tuple[Hunk, ...] = ()
    before: str = ""
    """The text between the file before it and this one, such as a commit message."""

    def __str__(self) -> str:
        return self.header + "".join(map(str, self.hunks))

    @property
    def added(self) -> int:
        return sum(hunk.count("+") for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.count("-") for hunk in self.hunks)

    @property
    def is_binary(self) -> bool:
        """The diff says that it changed, and not how."""
        return bool(re.search(r"^(?:Binary files |GIT binary patch)", self.header, re.MULTILINE))

    @property
    def mode(self) -> str:
        """The mode is git's: 100755 for a program, 120000 for a link and 160000 for a submodule."""
        if self.header.startswith("Submodule "):
            return "160000"
        modes = re.findall(r"^(?:[a-z ]*mode|index \S+) (\d{6})\s*$", self.header, re.MULTILINE)
        return modes[-1] if modes else ""


class Diff(Struct, frozen=True):
    files: tuple[FileDiff, ...]
    """A text that is no diff has none. A series of patches may have a path several times."""
    after: str = ""

    @property
    def is_patch(self) -> bool:
        """A program wrote all of it. Otherwise it is prose, which may quote a diff."""
        return bool(self.files and _PREAMBLE.match(self.files[0].before))

    def __str__(self) -> str:
        return "".join(f"{file.before}{file}" for file in self.files) + self.after


def parse_diff(text: str) -> Diff:
    """It reads git's diffs and unified ones, with any text around them. Lines are split only on demand."""
    files = []
    at = 0
    if not any(sign in text for sign in ("\n@@", "diff --", "Binary files ", "Submodule ")):
        return Diff((), text)  # This is many times quicker than the search below.
    while (opening := _FILE.search(text, at)) and (header := _HEADER.match(text, opening.start())):
        before, at = text[at : header.start()], header.end()
        hunks = []
        while ranges := _RANGES.match(text, at):
            hunks.append(_hunk(text, ranges))
            at = ranges.end() + len(hunks[-1].body)
        files.append(FileDiff(*_identity(header[0]), header[0], tuple(hunks), before))
    return Diff(tuple(files), text[at:])


def _hunk(text: str, ranges: re.Match[str]) -> Hunk:
    ats, old_start, old, new_start, new, heading = ranges.groups("1")
    start, columns = ranges.end(), len(ats) - 1
    signed = cast(re.Match[str], _SIGNED.match(text, start))[0]
    size = (
        len(signed.rstrip("\n")) + signed.endswith("\n") if columns > 1 else _size(signed, int(old), int(new))
    )
    # Lines past the count belong to this file too: a hand that edits a patch seldom mends its ranges.
    sound = size is not None and not cast(re.Match[str], _STRAY.match(text, start + size))[0]
    if size is None or not sound:
        following = _NEXT.search(text, start)
        size = (following.start() if following else len(text)) - start
    return Hunk(
        ranges[0], text[start : start + size], int(old_start), int(new_start), heading, sound, columns
    )


def _size(signed: str, old: int, new: int) -> int | None:
    """The length of the start of `signed` that has so many old and new lines, if there is such a start."""
    same, added, removed = (signed.count(f"\n{sign}") + signed.startswith(sign) for sign in " +-")
    if (same + removed, same + added) == (old, new) and "\n\n" not in signed and signed[:1] != "\n":
        return len(signed)
    size = 0
    for row in signed.removesuffix("\n").split("\n") if signed else ():
        if not row.startswith("\\"):
            if old <= 0 and new <= 0:
                break
            old -= not row.startswith("+")  # Editors strip the space of an empty line.
            new -= not row.startswith("-")
        size += len(row) + 1
    return min(size, len(signed)) if old == new == 0 else None


def _identity(header: str) -> tuple[str, str, FileStatus]:
    """The new path, the old one, and what happened."""
    header = re.sub(
        r"(?m)(?<![ \r])[ \r]+$", "", header
    )  # Where a name ends in a space, git puts a tab after it.
    fields = dict(re.findall(r"^(---|\+\+\+|(?:rename|copy) (?:from|to)) (.*)", header, re.MULTILINE))
    for verb, status in (("rename", "renamed"), ("copy", "copied")):
        if (source := fields.get(f"{verb} from")) and (target := fields.get(f"{verb} to")):
            return _unquoted(target), _unquoted(source), cast(FileStatus, status)
    first = header.partition("\n")[0]
    if "---" in fields and "+++" in fields:
        old, new = (_unquoted(fields[side].partition("\t")[0]) for side in ("---", "+++"))
    else:
        old, new = _names_in(first)
    added = old == "/dev/null" or "\nnew file mode " in header
    deleted = new == "/dev/null" or "\ndeleted file mode " in header
    if "/dev/null" in (old, new):
        name = new if old == "/dev/null" else old
        old, new = _names_in(first) if first.startswith("diff --git ") else (f"a/{name[2:]}", f"b/{name[2:]}")
        if not first.startswith("diff --git ") and name[:2] not in ("a/", "b/"):
            old = new = name
    # The sides differ in their first folder: a/ and b/, or git's mnemonic letters, or two trees.
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if old_rest and new_rest and old_top != new_top and (old_rest == new_rest or old_top + new_top == "ab"):
        old, new = old_rest, new_rest
    return new, old, "added" if added else "deleted" if deleted else "modified"


def _names_in(line: str) -> tuple[str, str]:
    """The old and the new name in a file's first line, where nothing marks the space between them."""
    if one := re.fullmatch(r"diff --(?:cc|combined) (.*)|Submodule (.*?) (?:contains|\w{7,}\.\.).*", line):
        return (_unquoted(one[1] or one[2] or ""),) * 2
    if two := (
        re.fullmatch(r"Binary files (.*?) and (.*) differ", line)
        or re.fullmatch(rf"diff --git ({_QUOTED}|[^\"]*) ({_QUOTED})", line)
        or re.fullmatch(rf"diff --git ({_QUOTED}) (.*)", line)
    ):
        return _unquoted(two[1]), _unquoted(two[2])
    names = line.removeprefix("diff --git ")
    old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
    if old.partition("/")[2] == new.partition("/")[2] and names[len(old) :].startswith(" "):
        return old, new
    old, marker, new = names.partition(" b/")
    return (old, f"b/{new}") if marker else (names.partition(" ")[0], names.rpartition(" ")[2])


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string, with its bytes in octal."""
    if not re.fullmatch(_QUOTED, name):
        return name

    def byte(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes([int(code, 8) if len(code) == 3 else _ESCAPES.get(code[0], code[0])])

    data = re.sub(rb"\\([0-3][0-7]{2}|.)", byte, name[1:-1].encode(errors="replace"))
    return data.decode(errors="surrogateescape")
