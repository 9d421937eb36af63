"""The floor: aiohttp, msgspec and aiosqlite with grouped commits, and nothing that a product needs.

It stores a row before each call and the answer after it, as durably as allheard does.
"""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

import aiohttp
import aiosqlite
import msgspec

from benchmarks.contestants import panel
from benchmarks.job import MODELS


class Delta(msgspec.Struct, gc=False):
    content: str = ""


class Choice(msgspec.Struct, gc=False):
    delta: Delta


class Chunk(msgspec.Struct, gc=False):
    choices: list[Choice]


_decode = msgspec.json.Decoder(Chunk).decode


class Journal:
    def __init__(self, database):
        self._database, self._waiting, self._task = database, [], None

    def store(self, *row):
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((row, stored))
        self._task = self._task or asyncio.create_task(self._commit())
        return stored

    async def _commit(self):
        while self._waiting:
            group, self._waiting = self._waiting, []
            await self._database.executemany("INSERT INTO events VALUES (?, ?, ?)", [row for row, _ in group])
            await self._database.commit()
            for _, stored in group:
                stored.set_result(None)
        self._task = None


async def _stream(session, url, seat, prompt):
    messages = [{"role": "system", "content": panel.role(seat)}, {"role": "user", "content": prompt}]
    body = msgspec.json.encode({"model": MODELS[seat], "messages": messages, "stream": True})
    pieces, rest = [], b""
    async with session.post(f"{url}/chat/completions", data=body, raise_for_status=True) as response:
        while block := await response.content.readany():
            *events, rest = (rest + block).split(b"\n\n")
            pieces += [
                _decode(each[6:]).choices[0].delta.content for each in events if each != b"data: [DONE]"
            ]
    return "".join(pieces)


@asynccontextmanager
async def opened(url):
    connector = aiohttp.TCPConnector(limit=0)
    async with (
        aiosqlite.connect("floor.db") as database,
        aiohttp.ClientSession(connector=connector) as session,
    ):
        await database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (number, seat, text)"
        )
        journal = Journal(database)

        async def ask(case, seat, prompt):
            await journal.store(case, seat, None)
            text = await _stream(session, url, seat, prompt)
            await journal.store(case, seat, text)
            return text

        yield lambda case, resume=False: panel.discuss(partial(ask, case), case)
