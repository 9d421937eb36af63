"""What a suite is handed: the server, fresh trials, and how much to do."""

import os
import resource
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.job import Script
from benchmarks.rig.environments import scrubbed
from benchmarks.rig.trial import Trial, probe

_OPEN_FILES = 8192
"""The floor holds 3,000 connections at once."""


class Rig:
    def __init__(self, folder, port, quick):
        self._folder, self._port, self.quick = folder, port, quick
        self.seeds = {}
        """The stores made so far, to be copied."""

    def trial(self, **script):
        return Trial(Path(tempfile.mkdtemp(dir=self._folder)), self._port, Script(**script))

    def size(self, full, quick):
        return quick if self.quick else full

    def medians(self, measure, contestants, repeats):
        """Take turns, so that a slow minute hits all alike. `measure(contestant)` gives figures by name.

        `repeats` is a number, or one for each contestant.
        """
        wanted = repeats if isinstance(repeats, dict) else dict.fromkeys(contestants, repeats)
        samples = {each: [] for each in contestants}
        for number in range(self.size(max(wanted.values()), 1)):
            for each in contestants:
                if number < wanted[each]:
                    samples[each].append(measure(each))
        return {
            each: {name: median(run[name] for run in runs) for name in runs[0]}
            for each, runs in samples.items()
        }


@contextmanager
def open_rig(quick, parent=None):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(_OPEN_FILES, hard), hard))
    # /tmp may be memory, where a flush to disk costs nothing.
    parent = parent or os.environ.get("TMPDIR", "/var/tmp")
    with tempfile.TemporaryDirectory(prefix="allheard-", dir=parent) as name:
        folder, pipe = Path(name), subprocess.PIPE
        with subprocess.Popen(probe("server"), stdin=pipe, stdout=pipe, env=scrubbed(folder)) as server:
            yield Rig(folder, int(server.stdout.readline()), quick)
