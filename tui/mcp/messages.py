"""Standard input with a limit on each message. The SDK would gather an endless line until memory ran out."""

import io
import os
import sys
from typing import Any

from allheard.core.limits import MB, QUESTION_BYTES, too_large

_LONGEST_MESSAGE = 6 * QUESTION_BYTES + MB  # JSON may spell one byte with six


class _Messages(io.RawIOBase):
    _unended = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = os.read(0, len(buffer))
        _, ended, rest = block.rpartition(b"\n")
        self._unended = len(rest) + (0 if ended else self._unended)
        if self._unended > _LONGEST_MESSAGE:
            raise too_large("A message on standard input", _LONGEST_MESSAGE, "Send long text as a file.")
        buffer[: len(block)] = block
        return len(block)


def limit_messages() -> None:
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Messages()), encoding="utf-8")
