"""Work starts in the background, and is waited for."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def start_soon(work: Coroutine[Any, Any, _Result]) -> asyncio.Task[_Result]:
    """A task that begins only once its caller waits. With `create_task`, an eager loop begins it at once."""
    return asyncio.Task(work)


async def waited(event: asyncio.Event, seconds: float | None) -> bool:
    """This waits for the event for at most so long, and tells whether it came."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await event.wait()
    return False
