"""Feeds each parser hostile text, and prints its worst input and the CPU seconds at two sizes: `BYTES`."""

import json
import sys
import time
from contextlib import suppress
from random import Random

from allheard.core import FaultError
from allheard.core.discussion.replies import citations, claims, judgements, positions
from allheard.core.findings.reading import read_reports
from allheard.core.recovery import classify, waits
from allheard.core.redact import Redactor
from allheard.core.reports.render.escaping import quoted
from allheard.core.text import printable

_REDACTOR = Redactor(["sk-abcdefghijklmnop123"])
_PARSERS = {
    "position": positions.read_position,
    "position alone": lambda text: positions.position_asked_again(text, text, [text]),
    "findings": read_reports,
    "brief check": judgements.read_brief,
    "source grades": lambda text: judgements.read_grades(text, [1]),
    "claims check": judgements.read_claims,
    "score": judgements.read_score,
    "marking claims": lambda text: claims.mark_claims(text, ("a a a a a a a a a b",)),
    "unsourced claims": lambda text: claims.unsourced(text, ("a",)),
    "citations": lambda text: citations.check_citations(text, {1: "hello world"}),
    "error body": lambda text: classify.classify(now=0, status=429, body=text),
    "error as an answer": lambda text: classify.error_message_fault(text, 0),
    "wait time": lambda text: waits.from_text(text, 0),
    "control characters": printable,
    "masking evidence": _REDACTOR.content,
    "masking errors": _REDACTOR.error,
    "escaping Markdown": quoted,
}
_MARKER = "[POSITION: SUPPORT]"
_PIECES = (
    *'["“«` \na*1-_>\t',
    *(
        _MARKER,
        f"{_MARKER}\n",
        "[POSITION:",
        "```\n",
        "a ",
        "<think>",
        "</think>",
        "S1: A",
        "UNSUPPORTED: a\n",
    ),
    *("none ", "SCORE:", "\x1b[", "\x1b]", '[S1: "', "[S1]", "try again in 1", ". ", "sk-", "://"),
    *("-----BEGIN PRIVATE KEY-----", "[FINDING: major] ", "[FINDING: minor] a.py:1 - b\n> c\n"),
)
_MIXTURES = 40
_TRIED_LARGER = 3


def _seconds(parser, case, size):
    piece, ending = case
    text, began = piece * (size // len(piece)) + ending, time.process_time()
    with suppress(FaultError):
        parser(text)
    return time.process_time() - began


def _worst(parser, cases, size):
    slowest = sorted(cases, key=lambda case: -_seconds(parser, case, size))[:_TRIED_LARGER]
    large, case = max((_seconds(parser, case, 10 * size), case) for case in slowest)
    return case[0], _seconds(parser, case, size), large


if __name__ == "__main__":
    random = Random(1)
    cases = [(piece, ending) for piece in _PIECES for ending in ("", f" {_MARKER}")]
    cases += [("".join(random.choices(_PIECES, k=3)), "x") for _ in range(_MIXTURES)]
    print(json.dumps({name: _worst(parser, cases, int(sys.argv[1])) for name, parser in _PARSERS.items()}))
