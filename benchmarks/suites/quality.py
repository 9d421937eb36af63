"""How well findings are merged, on recorded reviews that are replayed through the real engine."""

from benchmarks.rig.environments import ROOT
from benchmarks.rig.figures import Table, Target, duration, percent
from benchmarks.rig.trial import require

_RECORDINGS = ROOT.parent / "shared" / "reviews"
_SHOWN = {"all": "every finding, merged", "agreed": "what is agreed"}


def run(rig):
    if not _RECORDINGS.is_dir():
        print(f"Skipped: there are no recordings in {_RECORDINGS}.")
        return
    found = rig.trial().probe("replaying", _RECORDINGS, rig.size(120, 2))
    martian, pairs = found["martian"], found["pairs"]
    require(pairs["merged"], "Nothing was merged.")
    yield Table(
        ("shown", "precision", "recall", "F1"),
        [(words, *(f"{score:.3f}" for score in martian[name])) for name, words in _SHOWN.items()],
    )
    yield Table(
        ("2,000 findings from", "CPU time to merge"),
        [(f"{voters} voters", duration(seconds)) for voters, seconds in found["seconds"].items()],
    )
    agreed, slowest = martian["agreed"][2], max(found["seconds"].values())
    yield Target("agreed findings against known bugs", "F1 over .44", f"{agreed:.3f}", agreed > 0.44)
    kept = f"{found['dropped']:,} of {found['raised']:,}"
    yield Target("findings that are dropped", "none", kept, not found["dropped"])
    for what, whole, least in (
        ("merged pairs that are one fault", pairs["merged"], 0.95),
        ("pairs of one fault that are merged", pairs["same"], 0.9),
    ):
        share = pairs["right"] / whole
        yield Target(what, f"at least {percent(least)}", f"{percent(share)} of {whole}", share >= least)
    yield Target("merging 2,000 findings", "under 1 s", duration(slowest), slowest < 1)
