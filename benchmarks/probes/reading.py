"""Reads the evidence in a folder, and prints the seconds and the characters read: `KIND FOLDER`."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from allheard.core.discussion.replies.citations import check_citations
from allheard.core.errors import InputError
from allheard.core.evidence.gather import gather
from allheard.core.redact import Redactor


def main(kind, folder):
    began, documents = time.perf_counter(), []
    with suppress(InputError):
        paths, diff = ([], "") if kind == "diff" else (["."], None)
        documents = gather(paths, diff, base=Path(folder), redactor=Redactor()).documents
    if kind == "citations" and documents:
        answer = " ".join(f'[S1: "lost {number} of them"]' for number in range(20))
        began = time.perf_counter()
        check_citations(answer, {1: documents[0].text})
    print(
        json.dumps(
            {"seconds": time.perf_counter() - began, "read": sum(len(each.text) for each in documents)}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
