"""Errors that are shown to a person as they are: one sentence with the cause and the next step."""

from collections.abc import Iterable


class AllheardError(Exception):
    """Something went wrong that is not the caller's mistake."""


class InputError(AllheardError):
    """Bad usage, settings or input."""


class Refused(InputError):
    """A command that cannot act on the discussion as it stands."""


class StoreError(AllheardError):
    """The store cannot be opened, read or written."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    from difflib import get_close_matches

    name = name[:80]
    by_folded = {option.casefold(): option for option in known}
    if near := get_close_matches(name.casefold(), by_folded, n=1):
        advice = f"Did you mean {by_folded[near[0]]!r}?"
    elif by_folded:
        options = list(by_folded.values())
        advice = f"Choose from: {', '.join(options[:12])}{', ...' if len(options) > 12 else '.'}"
    else:
        advice = "There are none yet."
    return InputError(f"Unknown {what} {name!r}. {advice}")
