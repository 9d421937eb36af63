"""Following a discussion as it goes, whichever process drives it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple

from allheard.core.discussion.events import Event
from allheard.core.discussion.state import Discussion
from allheard.core.engine.pool import Pool
from allheard.core.engine.run.delivery import POLL_SECONDS
from allheard.core.engine.run.dispatch import Dispatch
from allheard.core.engine.run.streams import LiveText, live_texts
from allheard.core.store.reading import JournalReader
from allheard.core.store.sqlite.trouble import Unavailable
from allheard.core.store.store import Store

IDLE_SECONDS = 0.2
_FRAME_SECONDS = 1 / 15


class Update(NamedTuple):
    discussion: Discussion
    """One object for the whole following, changed in place. All of it is on disk."""
    events: list[Event]
    """Those that are new. The first update has all so far."""
    streams: dict[str, LiveText]
    """What is arriving now, by task key."""


async def read_truthfully(reading: JournalReader, dispatch: Dispatch) -> list[Event]:
    """Catch up, and show a discussion whose process died as interrupted."""
    events = await reading.catch_up()
    discussion = reading.discussion
    while (
        discussion.state == "running"
        and discussion.id not in dispatch.drivers
        and not await dispatch.ownership.live_owner(discussion.id)
    ):
        # Its driver may have finished, or a new one begun, between the two reads.
        events += await reading.catch_up() or [reading.show_crash()]
    return events


async def follow(
    store: Store, dispatch: Dispatch, pool: Pool, name: str, with_text: bool
) -> AsyncIterator[Update]:
    reading = JournalReader(store, name)
    streams: dict[str, LiveText] = {}
    published: dict[tuple[str, int], LiveText] = {}
    seen, asked_to_publish = -1, False
    while True:
        changed, seen, generation = store.version != seen, store.version, reading.generation
        if driver := dispatch.drivers.get(name):  # Other discussions' commits need no look at the disk.
            behind = driver.journal.events_stored != reading.events_read or generation != store.generation
        else:
            behind = changed or reading.discussion.state == "running"
        events = await read_truthfully(reading, dispatch) if behind else []
        discussion, rebuilt = reading.discussion, reading.generation != generation
        driver = dispatch.drivers.get(name)
        arriving: dict[str, LiveText] = {}
        if not with_text or discussion.state != "running":
            asked_to_publish = False
            published.clear()
        elif driver:
            arriving = live_texts(driver, pool.redactor)
        else:
            if events or rebuilt or not asked_to_publish:
                asked_to_publish = True
                with suppress(Unavailable):
                    await dispatch.ownership.watch(name)
            arriving = await _published(reading, published)
        # An answer's text stays in view until the answer itself is on disk.
        current = {
            key: live for key, live in (streams | arriving).items() if _runs(discussion, key, live.attempt)
        }
        if events or rebuilt or current != streams:
            streams = current
            yield Update(discussion, events, streams)
        if driver and with_text and discussion.state == "running":
            await asyncio.sleep(_FRAME_SECONDS)
        else:
            await store.wait_for_change(seen, POLL_SECONDS if discussion.state == "running" else IDLE_SECONDS)


def _runs(discussion: Discussion, key: str, number: int) -> bool:
    task = discussion.tasks.get(key)
    return (
        task is not None and len(task.attempts) >= number and task.attempts[number - 1].outcome == "running"
    )


async def _published(reading: JournalReader, so_far: dict[tuple[str, int], LiveText]) -> dict[str, LiveText]:
    for key, number, text, thinking in await reading.new_stream_text():
        before = so_far.get((key, number), LiveText(number))
        so_far[key, number] = LiveText(number, before.text + text, before.thinking + thinking)
    for key, number in list(so_far):
        task = reading.discussion.tasks.get(key)
        if task and len(task.attempts) >= number and not _runs(reading.discussion, key, number):
            del so_far[key, number]
    return {key: live for (key, _), live in so_far.items()}
