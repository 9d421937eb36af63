"""Starting work in the background."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def start_soon(work: Coroutine[Any, Any, _Result]) -> asyncio.Task[_Result]:
    """A task that begins only once its caller waits. With `create_task`, an eager loop begins it at once."""
    return asyncio.Task(work)
