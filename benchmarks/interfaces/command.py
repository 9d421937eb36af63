"""The command line. Each time is that of the whole process."""

import json

from benchmarks import job
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.trial import require


def _timed(given, *arguments, holds):
    done = given.trial.run(COMMAND, *arguments)
    require(holds(done.out), f"`allheard {arguments[0]}` printed something else: {done.out[:500]}")
    return done.seconds


def _array_of(length):
    return lambda out: len(json.loads(out)) == length


def _approved(out):
    return "Approved" in out


def start_up(given):
    return _timed(given, "list", "--limit", 10, holds=lambda out: out.count("Question") == 10)


def ask(given):
    return _timed(given, "ask", job.question(1), holds=_approved)


def resume(given):
    return _timed(given, "resume", given.first, holds=_approved)


def list_all(given):
    return _timed(given, "list", holds=lambda out: out.count("Question") == given.size)


def search(given):
    return _timed(given, "list", job.RARE_WORD, "--json", holds=_array_of(1))


def search_common(given):
    return _timed(given, "list", "postgres", "--limit", 10, "--json", holds=_array_of(10))


def show(given):
    return _timed(given, "show", given.first, holds=_approved)


def report(given):
    arguments = "show", given.first, "--format", "html", "--full"
    return _timed(given, *arguments, holds=lambda out: out.count("Case 00001") >= given.size)


def import_(given):
    return _timed(given, "import", given.folder, holds=lambda out: f"Imported {given.size:,} new" in out)


def stats(given):
    return _timed(given, "stats", holds=lambda out: f"{given.size:,} approved" in out)


def evidence(given):
    return _timed(given, "ask", job.question(1), "-f", given.folder, holds=_approved)


def agenda(given):
    return _timed(given, "agenda", "agenda.toml", "--json", holds=_array_of(given.size))
