"""What should not depend on the size of the store, with 10 and with 10,000 discussions in it."""

from benchmarks.rig import inputs
from benchmarks.rig.figures import Target
from benchmarks.rig.growth import Feature, growth

_FEATURES = {
    "start-up": "start_up",
    "search, a rare word": "search",
    "search, a word in all": "search_common",
    "show one": "show",
}


def run(rig):
    sizes = inputs.stored, "discussions", 10, rig.size(10_000, 1000)
    features = [Feature(name, function, *sizes) for name, function in _FEATURES.items()]
    table, slower = growth(rig, features, allowed=2)
    yield table
    measured = f"slower: {', '.join(slower)}" if slower else "none is slower"
    yield Target(
        "10,000 stored discussions",
        "start-up, search and show at most 2x as long as with 10",
        measured,
        not slower,
    )
