"""Call a provider directly."""

import time

from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.faults import FaultError


async def ask(provider, prompt="Why?", remedy="plain", model="m", **fields):
    """The stream, and the fault if there was one."""
    stream = Stream(time.time)
    try:
        await provider.answer(Request(model, "Be brief.", prompt, remedy, **fields), stream)
    except FaultError as error:
        return stream, error.fault
    return stream, None
