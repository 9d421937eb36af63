"""What should not depend on the size of the store, with 10 and with 10,000 discussions in it."""

from benchmarks.rig import inputs
from benchmarks.rig.growth import Feature, growth

_FEATURES = {
    "start-up": "start_up",
    "search, a rare word": "search",
    "search, a word in all": "search_common",
    "show one": "show",
}


def run(rig):
    sizes = inputs.stored, "discussions", 10, rig.size(10_000, 1000)
    yield growth(rig, [Feature(name, function, *sizes) for name, function in _FEATURES.items()], 3)[0]
