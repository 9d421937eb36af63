"""A large pattern takes milliseconds to compile, which a start should not pay for one that it never uses."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._source), name)
        setattr(self, name, found)  # From now on it is found without this call.
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """It is compiled when one of its methods is first used."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
