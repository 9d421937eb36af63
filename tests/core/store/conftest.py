import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support.paths import ROOT
from tests.support.stores import Experts


@pytest.fixture
def experts():
    return Experts()


@pytest.fixture
def worker():
    """Starts tests/support/store_worker.py. Whatever still runs at the end is killed."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "tests.support.store_worker", *map(str, arguments)]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            return process

        yield start
