"""What a person has typed but not sent. It outlives Esc and a crash."""

from typing import NamedTuple

from allheard.core.store.sqlite.checksums import sealed, verified
from allheard.core.store.store import Store


class Draft(NamedTuple):
    text: str = ""
    position: str | None = None


async def load_draft(store: Store, name: str) -> Draft:
    query = "SELECT * FROM drafts WHERE name = ?"
    rows = await store.query(lambda connection: verified(connection.execute(query, (name,)).fetchall()))
    return Draft(*rows[0][1:3]) if rows else Draft()


async def save_draft(store: Store, name: str, draft: Draft) -> None:
    if draft == Draft():
        await store.writer.execute("DELETE FROM drafts WHERE name = ?", name)
    else:
        await store.writer.execute("REPLACE INTO drafts VALUES (?, ?, ?, ?)", *sealed(name, *draft))
