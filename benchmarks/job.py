"""The job: who sits on the panel, and what each says in each round. Every contestant imports this."""

import os
import re
from functools import cache
from typing import NamedTuple

# Real names, so that no library needs to be told about its model.
MODELS = {
    "architect": "gpt-4.1-2025-04-14",
    "coder": "gpt-4o-2024-08-06",
    "reviewer": "gpt-4o-mini-2024-07-18",
    "security": "gpt-4o-2024-11-20",
}
MATERIAL = ""
if "ONE_MODEL" in os.environ:  # The cost suite gives five seats one model, and a long text to read.
    import json
    from pathlib import Path

    _model, _file = json.loads(os.environ["ONE_MODEL"])
    MODELS, MATERIAL = dict.fromkeys([*MODELS, "tester"], _model), f"\n\n{Path(_file).read_text()}"
LEAD, *VOTERS = MODELS
HOLDOUT = "security"
"""It alone opposes in the round before the last, so its vote decides. Faults happen to it."""
ROUNDS = 3
TURNS = ROUNDS * len(MODELS)
STREAMS = 8
"""How many stream into the dashboard at once."""
RARE_WORD = "zeppelin"
"""Only the first case has it, in its question."""

_SEATS = {model: seat for seat, model in MODELS.items()}
_CASE = re.compile(r"Question (\d+):")
_ROUND = re.compile(r"Case \d+ round (\d+)")
WORDS = re.findall(
    r"\w+",
    """the queue keeps each job in one table and a worker takes it with a row lock so that nothing is lost
    when a process restarts but vacuum must keep pace with deletes or latency will grow under peak load while
    backups already cover this database and our team knows how to run it which makes rollback cheap if we
    write to both systems for two weeks then compare counts before switching every consumer over""",
)


class Script(NamedTuple):
    """How the models behave. The defaults are the job."""

    rounds: int = ROUNDS
    """The round in which everyone supports."""
    size: int = 2000
    chunks: int = 100
    delay: float = 0
    """Seconds before the first chunk."""
    pause: float = 0
    """Seconds between chunks."""
    fault: str = ""
    failing: float = 0
    """The share of all calls that get a 500 or are cut off."""


def panel_of(size):
    """The job's models by seat, cut down or filled up with more voters."""
    return dict([*MODELS.items(), *voters(size).items()][:size])


def voters(count):
    return {f"voter{number}": f"voter{number}" for number in range(count)}


def question(case):
    queue = RARE_WORD if case == 1 else "job"
    return f"Question {case}: move the {queue} queue from Redis to Postgres?{MATERIAL}"


def turn_of(model, prompt):
    """The case, round and seat that a call is for, from the answers that its prompt quotes."""
    seat, case = _SEATS.get(model, model), _CASE.search(prompt)
    latest = max(map(int, _ROUND.findall(prompt)), default=0)
    return int(case[1]) if case else 0, latest + 1 if seat == LEAD else max(latest, 1), seat


def answer(script, case, round_, seat):
    """Markdown of `script.size` bytes. No two are alike, so a store cannot keep one for all."""
    opening = f"Case {case:05} round {round_:02}"
    if seat == LEAD:
        position = "PROPOSAL"
    elif round_ >= script.rounds or (round_ == script.rounds - 1 and seat in VOTERS and seat != HOLDOUT):
        position = "SUPPORT"
    else:
        position = "CONCERN"
    closing = f".\n\n[POSITION: {position}] - The rollback plan decides it."
    return opening + _prose(seat, round_, script.size - len(opening) - len(closing)) + closing


@cache
def _prose(seat, round_, size):
    from random import Random

    random = Random(f"{seat}{round_}")

    def words(count):
        return " ".join(random.choices(WORDS, k=count))

    parts, length = [f" by {seat}.\n\n"], 0
    while length < size:
        parts.append(
            f"{words(30).capitalize()} **{words(2)}** {words(20)} `{words(1)}`. {words(25).capitalize()}.\n\n"
            f"## {words(3).capitalize()}\n\n" + "".join(f"- {words(12)}\n" for _ in range(3)) + "\n"
        )
        length += len(parts[-1])
    return "".join(parts)[:size]
