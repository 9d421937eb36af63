"""The dashboard on a pseudo-terminal. A time runs from the command or the key until its result is drawn."""

from contextlib import contextmanager

from benchmarks import job
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.terminal import on_terminal
from benchmarks.rig.trial import require

LISTED = r"Question \d+: move"
_RIGHT = "\x1b[C"


@contextmanager
def at_home(given):
    with on_terminal(given.trial, COMMAND) as terminal:
        terminal.seconds_until(LISTED)
        terminal.settle()
        yield terminal


def open_first(terminal):
    terminal.press("\r")
    return terminal.seconds_until(r"(?s)Positions.*Case \d+ round|Case \d+ round.*Positions")


def _until_drawn(given, pattern, *arguments):
    with on_terminal(given.trial, COMMAND, *arguments) as terminal:
        return terminal.seconds_until(pattern)


def _search(given, words, pattern):
    with at_home(given) as terminal:
        terminal.press("/")
        terminal.seconds_until("Search")
        terminal.settle()
        terminal.press(f"\x1b[200~{words}\x1b[201~")  # Pasted, so that it is one search.
        return terminal.seconds_until(pattern)


def start_up(given):
    return _until_drawn(given, LISTED)


def ask(given):
    return _until_drawn(given, "Approved", "ask", job.question(1))


def resume(given):
    return _until_drawn(given, "Approved", "resume", given.first)


def search(given):
    return _search(given, job.RARE_WORD, rf"{job.RARE_WORD}” \(1\)")


def search_common(given):
    return _search(given, "postgres", r"postgres” \(\d\d")


def show(given):
    with at_home(given) as terminal:
        return open_first(terminal)


def report(given):
    """The whole transcript as HTML, from the key that confirms the dialog."""
    with at_home(given) as terminal:
        open_first(terminal)
        for keys in ("w", _RIGHT, "\t", _RIGHT):
            terminal.press(keys)
            terminal.settle()
        terminal.press("\r")
        seconds = terminal.seconds_until("Wrote")
    written = "".join(path.read_text() for path in given.trial.home.glob("*.html"))
    require(written.count("Case 00001") >= given.size, "The exported report lacks answers.")
    return seconds


def stats(given):
    with at_home(given) as terminal:
        terminal.press("M")
        return terminal.seconds_until("Failures per")


def evidence(given):
    return _until_drawn(given, "Approved", "ask", job.question(1), "-f", given.folder)


def agenda(given):
    return _until_drawn(given, f"{given.size:,} approved", "agenda", "agenda.toml")
