"""This is the `allheard` command."""

import gc
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Imports make many objects and little garbage, so collecting at the usual pace only costs time.
    gc.set_threshold(200_000, 10, 10)
    try:
        from allheard.tui.cli.group import execute

        code = execute(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    gc.freeze()  # The same goes for the collection at exit.
    sys.exit(code)
