"""Lists across discussions, from the derived tables."""

import re
import sqlite3
import unicodedata
from collections.abc import AsyncIterator, Collection
from functools import partial
from typing import Any, NamedTuple

import msgspec

from allheard.core.changes.change import Change
from allheard.core.discussion.fold import fold
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.state import Discussion
from allheard.core.result.summary import Summary
from allheard.core.store.codec import Codec
from allheard.core.store.sqlite.checksums import verified
from allheard.core.store.sqlite.connections import AMONG, array
from allheard.core.store.store import Store

_PAGE = 200
# Without the few letters that were marks in FTS5's version of Unicode, and split a word there.
_WORD = r"[^\W_\u19b0-\u19c9\u1cf2\u1cf3]+"
_MOST_WORDS = 20


class Listed(NamedTuple):
    key: str | None
    owner: str | None
    summary: Summary


_SUMMARY = msgspec.json.Decoder(Summary)
_FAILED = msgspec.json.Decoder(FailedQuestion)


def _list(condition: str, parameters: tuple[object, ...], connection: sqlite3.Connection) -> list[Listed]:
    rows = connection.execute(
        f"""SELECT key, coalesce((SELECT owner FROM drivers WHERE discussion = id),
        (SELECT owner FROM awaited)), summary FROM discussions WHERE {condition}""",
        parameters,
    )
    return [Listed(key, owner, _SUMMARY.decode(summary)) for key, owner, summary in rows]


async def recent(store: Store, limit: int | None) -> list[Listed]:
    """The latest, and all that have an owner."""
    condition = """number IN (SELECT * FROM (SELECT number FROM discussions ORDER BY updated DESC LIMIT ?)
        UNION ALL SELECT number FROM drivers CROSS JOIN discussions ON id = discussion)"""
    return await store.query(partial(_list, condition, (limit or -1,)))


async def unsettled(store: Store, limit: int | None) -> list[Listed]:
    return await store.query(partial(_list, "unsettled ORDER BY updated DESC LIMIT ?", (limit or -1,)))


async def reviews_of(store: Store, change: Change) -> list[Listed]:
    condition = """id IN (SELECT id FROM discussions CROSS JOIN events ON discussion = id AND seq = 1
        WHERE instr(body, ?1) AND json_extract(CAST(body AS TEXT), '$.setup.mode') = 'review'
        AND json_extract(CAST(body AS TEXT), '$.setup.change.repository') = ?2
        AND json_extract(CAST(body AS TEXT), '$.setup.change.branch') = ?3) ORDER BY number DESC"""
    names = (msgspec.json.encode(change.branch), change.repository, change.branch)
    return await store.query(partial(_list, condition, names))


async def named(store: Store, names: Collection[str]) -> list[Listed]:
    return await store.query(partial(_list, f"id {AMONG}", (array(names),))) if names else []


async def matching(store: Store, words: str, limit: int | None) -> list[Listed]:
    """The latest whose question and answers hold every word between them, and the one with this id.

    Where that gives too few, the last word also counts as the start of a longer one.
    """
    terms = re.findall(_WORD, unicodedata.normalize("NFC", words))[:_MOST_WORDS]
    quoted = " ".join(f'"{term}"' for term in terms)
    condition = """number IN (
        SELECT * FROM (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)
        UNION ALL SELECT number FROM discussions WHERE id = ?)"""

    def search(connection: sqlite3.Connection) -> list[Listed]:
        name = " ".join(terms)
        found = _list(condition, (quoted, limit, name), connection) if limit else []
        if not limit or len(found) < limit:
            found += _list(condition, (f"{quoted}*", limit or -1, name), connection)
        return list({each.summary.id: each for each in found}.values())[:limit]

    return await store.query(search) if terms else []


async def keyed(store: Store, prefix: str) -> AsyncIterator[list[Listed]]:
    """The discussions whose key starts so come a page at a time."""
    condition = "number IN (SELECT number FROM discussions WHERE key >= ? AND key < ? ORDER BY key LIMIT ?)"
    first = prefix
    while page := await store.query(partial(_list, condition, (first, f"{prefix}\U0010ffff", _PAGE))):
        page.sort(key=lambda each: each.key or "")
        first = f"{page[-1].key}\x01"
        yield page


async def with_key(store: Store, key: str) -> str | None:
    rows = await store.read("SELECT id FROM discussions WHERE key = ?", key)
    return rows[0][0] if rows else None


async def absent(store: Store, names: Collection[str]) -> list[str]:
    query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM discussions d WHERE d.id = value)"
    return [name for (name,) in await store.read(query, array(names))]


async def inbox(store: Store, limit: int | None) -> list[FailedQuestion]:
    def read(connection: sqlite3.Connection) -> list[FailedQuestion]:
        rows = connection.execute("SELECT body FROM inbox ORDER BY rank, at DESC LIMIT ?", (limit or -1,))
        return [_FAILED.decode(body) for (body,) in rows]

    return await store.query(read)


async def outlines(store: Store, since: float) -> AsyncIterator[Discussion]:
    """Every discussion changed since then, folded without its texts, a page at a time."""

    def read(names: list[str], connection: sqlite3.Connection) -> list[Any]:
        query = f"SELECT * FROM events WHERE discussion {AMONG} ORDER BY discussion, seq"
        return verified(connection.execute(query, (array(names),)).fetchall())

    names = [name for (name,) in await store.read("SELECT id FROM discussions WHERE updated >= ?", since)]
    for start in range(0, len(names), _PAGE):
        journals: dict[str, list[bytes]] = {}
        for name, _, body, _ in await store.query(partial(read, names[start : start + _PAGE])):
            journals.setdefault(name, []).append(body)
        for bodies in journals.values():
            yield fold(Codec.decode_without_texts(bodies))
