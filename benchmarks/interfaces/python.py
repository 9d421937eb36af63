"""The Python API, in a new process. `probes.calling` has the calls, and times them."""

from benchmarks.probes.calling import FEATURES


def __getattr__(feature):
    if feature not in FEATURES:
        raise AttributeError(feature)
    return lambda given: given.trial.probe("calling", feature, given.size, given.folder, given.first)
