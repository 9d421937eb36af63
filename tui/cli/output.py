"""Everything that commands print. Results go to standard output, all else to standard error."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TextIO, TypeGuard

import click

from allheard.core.errors import AllheardError
from allheard.core.fences import marked_lines
from allheard.core.text import one_line, printable

_WIDEST = 120
_LONGEST_WRAPPED = 5000
_BULLET_AND_TEXT = re.compile(r"( *(?:[-*+] |\d{1,3}\. )?)(.*)")


def prepare_streams() -> None:
    """Files and pipes get UTF-8, and a terminal gets what it can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def say(text: str = "", style: str = "") -> None:
    """A part of the result. `style` is a colour, `bold` or `dim`, or several with spaces between."""
    _result(_styled(text, style, sys.stdout))


def tell(text: str, style: str = "") -> None:
    """Progress, a notice or an error. The work goes on if nobody reads it."""
    with suppress(OSError):
        _write(sys.stderr, _styled(text, style, sys.stderr) + "\n")


def say_json(value: object) -> None:
    _result(json_text(value))


def say_json_array(values: Iterable[object]) -> None:
    """One at a time, so that a long array is never whole in memory."""
    before = "[\n"
    for value in values:
        _result(before + "  " + json_text(value).replace("\n", "\n  "), end="")
        before = ",\n"
    _result("[]" if before == "[\n" else "\n]")


def json_text(value: object) -> str:
    """Plain values or structs. All but ASCII is escaped, so the text is exact and no terminal obeys it."""
    import json

    import msgspec

    return msgspec.json.format(json.dumps(value, default=msgspec.to_builtins), indent=2)


def say_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Columns with two spaces between. On a terminal, the last one is cut to fit."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)][:-1]
    room = (
        max(20, _width(sys.stdout) - sum(widths) - 2 * len(widths) - 1) if is_terminal(sys.stdout) else 1000
    )

    def line(cells: Sequence[str]) -> str:
        return "  ".join([*map(str.ljust, cells, widths), one_line(cells[-1], room)]).rstrip()

    say(line(header), "bold")
    say("\n".join(map(line, rows)))


def say_section(title: str, body: str, indent: int = 2) -> None:
    """Nothing, without a body. The body is indented, so that a model's text cannot pass for ours."""
    if body:
        if title:
            say(f"\n{title}", "bold")
        say("\n".join(line.rstrip() for line in _indented(printable(body), " " * indent)))


def fitted(opening: str, text: str, stream: TextIO | None) -> str:
    """On a terminal, the text is wrapped, and hangs beside its opening."""
    if not is_terminal(stream) or len(text) > _LONGEST_WRAPPED:
        return opening + text
    from textwrap import wrap

    room = max(30, min(_width(stream), _WIDEST) - len(opening) - 1)
    lines = wrap(text, room, break_long_words=False, break_on_hyphens=False)
    return opening + f"\n{' ' * len(opening)}".join(lines)


def _indented(markdown: str, indent: str) -> Iterator[str]:
    """Code and tables are never wrapped."""
    for line, in_code in marked_lines(markdown):
        prose = None if in_code or line.startswith(("|", "    ")) else _BULLET_AND_TEXT.match(line)
        yield fitted(indent + prose[1], prose[2], sys.stdout) if prose else indent + line


def _width(terminal: TextIO) -> int:
    return os.get_terminal_size(terminal.fileno()).columns or 80


def is_terminal(stream: TextIO | None) -> TypeGuard[TextIO]:
    return stream is not None and stream.isatty()


def _styled(text: str, style: str, stream: TextIO | None) -> str:
    text = printable(text)
    if not style or not is_terminal(stream) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    words = style.split()
    colour = next((word for word in words if word not in ("bold", "dim")), None)
    return click.style(text, colour, bold="bold" in words or None, dim="dim" in words or None)


def _result(text: str, end: str = "\n") -> None:
    try:
        _write(sys.stdout, text + end)
    except BrokenPipeError:
        pass  # The reader has what it wanted, and the exit code still tells the verdict.
    except OSError as error:
        raise AllheardError(f"Cannot write the result: {error.strerror}.") from None


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Python would try the buffer again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
