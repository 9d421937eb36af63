"""Lists across discussions, from the derived tables."""

import re
from collections.abc import AsyncIterator, Collection, Iterable
from typing import Any

import msgspec

from allheard.core.discussion.fold import fold
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.summary import Summary
from allheard.core.recovery.breaker import BreakerView
from allheard.core.store.codec import Codec
from allheard.core.store.store import Store

_SUMMARY = msgspec.json.Decoder(Summary)
_MATCHES_PER_DISCUSSION = 16
_PAGE = 200


def _array(names: Iterable[str]) -> str:
    return msgspec.json.encode(list(names)).decode()


async def recent(store: Store, limit: int | None) -> list[Summary]:
    rows = await store.read("SELECT summary FROM discussions ORDER BY updated DESC LIMIT ?", limit or -1)
    return [_SUMMARY.decode(body) for (body,) in rows]


async def summaries(store: Store, names: Collection[str]) -> list[Summary]:
    query = (
        "SELECT summary FROM discussions WHERE id IN (SELECT value FROM json_each(?)) ORDER BY updated DESC"
    )
    return [_SUMMARY.decode(body) for (body,) in await store.read(query, _array(names))] if names else []


async def matching(store: Store, words: str, limit: int | None) -> list[str]:
    """The latest discussions with a question or an answer that holds every word, the last one as a prefix."""
    terms = re.findall(r"[^\W_]+", words)[:20]
    if not terms:
        return []
    rows = await store.read(
        """SELECT discussion FROM texts WHERE id IN
        (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?) ORDER BY id DESC""",
        " ".join(f'"{term}"' for term in terms) + "*",
        limit * _MATCHES_PER_DISCUSSION if limit else -1,
    )
    return list(dict.fromkeys([words.strip(), *(name for (name,) in rows)]))


async def listings(store: Store, names: Collection[str]) -> dict[str, dict[str, Any]]:
    """The JSON of those that are not running, without rounds."""
    rows = await store.read(
        """SELECT d.id, d.listing, t.body FROM discussions d JOIN texts t ON t.discussion = d.id AND t.ref = 1
        WHERE d.listing IS NOT NULL AND d.id IN (SELECT value FROM json_each(?))""",
        _array(names),
    )
    return {name: msgspec.json.decode(listing) | {"question": question} for name, listing, question in rows}


async def with_key(store: Store, key: str) -> str | None:
    rows = await store.read("SELECT id FROM discussions WHERE key = ?", key)
    return rows[0][0] if rows else None


async def exists(store: Store, name: str) -> bool:
    return bool(await store.read("SELECT 1 FROM discussions WHERE id = ?", name))


async def inbox(store: Store, limit: int | None) -> list[FailedQuestion]:
    rows = await store.read("SELECT body FROM inbox ORDER BY rank, at DESC LIMIT ?", limit or -1)
    return [msgspec.json.decode(body, type=FailedQuestion) for (body,) in rows]


async def breakers(store: Store) -> list[BreakerView]:
    rows = await store.read("SELECT body FROM breakers ORDER BY scope")
    return [msgspec.json.decode(body, type=BreakerView) for (body,) in rows]


async def outlines(store: Store, since: float) -> AsyncIterator[Discussion]:
    """Every discussion changed since then, folded without its texts, a page at a time."""
    names = [name for (name,) in await store.read("SELECT id FROM discussions WHERE updated >= ?", since)]
    for start in range(0, len(names), _PAGE):
        rows = await store.read(
            """SELECT discussion, body FROM events WHERE discussion IN (SELECT value FROM json_each(?))
            ORDER BY discussion, seq""",
            _array(names[start : start + _PAGE]),
        )
        journals: dict[str, list[bytes]] = {}
        for name, body in rows:
            journals.setdefault(name, []).append(body)
        for bodies in journals.values():
            yield fold(Codec.decode_without_texts(bodies))
