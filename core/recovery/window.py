"""How much a model can read, learned from the prompts that it refused."""

from allheard.core.recovery.faults import Fault

CHARACTERS_PER_TOKEN = 3
"""This errs on the safe side: prose has about four, code about three."""
_LARGEST_GUESS = 131_072


def window_after(fault: Fault, refused_characters: int, believed: int | None) -> int:
    """The context size in tokens to plan for after an overflow."""
    if fault.window and believed is None:
        return fault.window
    # A stated size is right, so the text was only denser than thought. A guess may be far out.
    tokens = max(1, refused_characters // CHARACTERS_PER_TOKEN // (1 if fault.window else 2))
    # A power of two, so that parts of nearly one size lead to the same guess.
    return min(1 << (tokens.bit_length() - 1), believed or _LARGEST_GUESS)
