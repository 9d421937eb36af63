"""What the panel looked up in the repository."""

from collections.abc import Iterable
from typing import Any

from allheard.core.discussion.outcome import Read
from allheard.core.discussion.state import Discussion
from allheard.core.result.sections import Remark, ResultSection
from allheard.core.text import some_of

_NAMED = 8


def reads_in_words(reads: Iterable[Read]) -> str:
    """It reads like "bank.py and pay.py; refused: .env (a key or .env file)"."""
    given, refused = dict[str, None](), dict[str, None]()
    for read in reads:
        if read.refused:
            refused[f"{read.need} ({read.outcome})"] = None
        else:
            given |= dict.fromkeys(read.paths or [f"{read.need} ({read.outcome})"])
    return "; ".join(
        filter(None, [some_of([*given], _NAMED), f"refused: {some_of([*refused])}" * bool(refused)])
    )


def reads_in_sections(discussion: Discussion) -> list[ResultSection]:
    if (repository := discussion.setup.repository) is None:
        return []
    by_expert: dict[str, list[Read]] = {}
    for task in discussion.tasks.values():
        for look_up in task.look_ups:
            by_expert.setdefault(task.expert, []).extend(look_up.reads)
    items = [Remark(reads_in_words(reads), expert) for expert, reads in by_expert.items()]
    return [ResultSection("reads", f"Looked up in {repository}", items)] if items else []


def reads_json(discussion: Discussion) -> list[dict[str, Any]]:
    return [
        {
            "expert": task.expert,
            "task": task.id,
            "need": read.need,
            "outcome": read.outcome,
            "refused": read.refused,
            "paths": list(read.paths),
        }
        for task in discussion.tasks.values()
        for look_up in task.look_ups
        for read in look_up.reads
    ]
