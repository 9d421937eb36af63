"""Opens a repository as `ask --repo` does, and prints the seconds of that and of some look-ups: `FOLDER`."""

import json
import sys
import time
from pathlib import Path

from allheard.core.discussion.look_ups import LOOK_UP_BYTES
from allheard.core.discussion.replies.needs import Need
from allheard.core.evidence.repository.look_ups import serve
from allheard.core.evidence.repository.opening import open_for_the_panel
from allheard.core.evidence.selection import Selection
from allheard.core.redact import Redactor

_NEEDS = {"lines": Need("0/1/77.py", 1, 30), "a rare word": Need("job_77"), "a common word": Need("worker")}


def main(folder):
    began = time.perf_counter()
    repository, _ = open_for_the_panel(
        Path(folder), None, "", redactor=Redactor(), confine_to=None, selection=Selection(), with_map=True
    )
    seconds = {"the start": time.perf_counter() - began}
    for name, need in _NEEDS.items():
        began = time.perf_counter()
        (read,), _ = serve(repository, [need], Redactor(), LOOK_UP_BYTES)
        seconds[name] = time.perf_counter() - began
        assert read.paths, read
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
