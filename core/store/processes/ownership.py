"""One process drives a discussion. Its claim holds for as long as it holds its lock file."""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from random import Random

from allheard.core.background import start_soon
from allheard.core.store import queries
from allheard.core.store.processes.locks import FileLock, is_held
from allheard.core.store.sqlite.batch import Batch, Statement
from allheard.core.store.sqlite.trouble import trouble_of
from allheard.core.store.store import Store

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_ID_CHARACTERS = _ID_LETTERS + "23456789"

_RETURN = Statement(0, "DELETE FROM awaited WHERE owner = ?")
_CLAIM = Statement(1, "REPLACE INTO drivers (discussion, owner, key) VALUES (?, ?, ?)")
_RELEASE = Statement(8, "DELETE FROM drivers WHERE discussion = ? AND owner = ?")
_CLEAR_STREAMS = Statement(9, "DELETE FROM streams WHERE discussion = ?")
_OWNERS_OF = "SELECT owner FROM drivers WHERE discussion = ? UNION ALL SELECT owner FROM awaited"
_TAKEN = """SELECT 1 FROM discussions WHERE id = ?1 OR key = ?2
    UNION ALL SELECT 1 FROM drivers WHERE discussion = ?1 OR key = ?2"""


class Ownership:
    """This process's claims on discussions. The store keeps them, and a lock file shows that we live."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.token = os.urandom(8).hex()
        # One lock for the process, not one for each discussion: a thousand would use up its open files.
        self._lock: FileLock | None = None
        self._claims: dict[str, str | None] = {}
        """The key of each discussion that we hold, by id."""
        self._asking: set[asyncio.Task[bool]] = set()
        self._giving_up: list[str] = []
        self._generation = store.generation
        self._handed = (0, self._generation)
        self._swept = False
        store.keep(self)

    def is_alive(self, owner: str | None) -> bool:
        return owner is not None and (owner == self.token or is_held(self.store.home.locks / owner))

    async def driven(self) -> dict[str, bool]:
        """The discussions that have an owner, and whether it is alive."""
        rows = await self.store.read("SELECT discussion, owner FROM drivers")
        alive = {owner: self.is_alive(owner) for owner in {owner for _, owner in rows}}
        return {name: alive[owner] for name, owner in rows}

    async def live_owner(self, name: str) -> str | None:
        """Just after a rebuild, the owner may be any process that was driving."""
        owners = await self.store.read(_OWNERS_OF, name)
        return next((owner for (owner,) in owners if self.is_alive(owner)), None)

    async def reserve(self, random: Random, key: str | None) -> str | None:
        """A short new id, claimed for us. None if a discussion with this key exists."""
        length = 3.0
        while True:
            name = random.choice(_ID_LETTERS) + "".join(random.choices(_ID_CHARACTERS, k=int(length)))
            if await self._claim_if(self._is_unused, name, key or None):
                return name
            if key and await queries.with_key(self.store, key):
                return None
            self._swept = False  # Whoever was about to use the key may have died.
            length = min(length + 0.5, 8)
            await asyncio.sleep(0.01)

    async def claim(self, name: str) -> bool:
        """Take a discussion over, unless a living process has it."""
        return await self._claim_if(self._is_orphaned, name, None)

    def give_up(self, name: str) -> None:
        self._giving_up.append(name)
        self.store.writer.include(self)

    def add_release(self, batch: Batch, name: str) -> None:
        """Call `released` once the batch is stored."""
        batch.rows[_RELEASE].append((name, self.token))
        batch.rows[_CLEAR_STREAMS].append((name,))

    def released(self, name: str) -> None:
        self._claims.pop(name, None)
        self._rest()

    async def watch(self, name: str) -> None:
        """Ask its driver to publish the text that it streams."""
        await self.store.writer.execute(
            "UPDATE drivers SET watched = 1 WHERE discussion = ? AND NOT watched", name
        )

    async def watched(self) -> list[str]:
        rows = await self.store.read("SELECT discussion FROM drivers WHERE owner = ? AND watched", self.token)
        return [name for (name,) in rows]

    def mend_lock(self) -> None:
        """If somebody has removed its file, we look dead."""
        if self._lock and not self._lock.path.exists():
            self._lock.release()
            self._lock = self._new_lock()

    def close(self) -> None:
        if self._lock:
            self._lock.remove()
            self._lock = None

    def hand_over(self, batch: Batch) -> None:
        self._handed = (len(self._giving_up), batch.generation)
        if batch.generation != self._generation:
            self.mend_lock()
            batch.rows[_RETURN].append((self.token,))
            batch.rows[_CLAIM] += [(name, self.token, key) for name, key in self._claims.items()]
        for name in self._giving_up:
            self.add_release(batch, name)

    def settled(self, failure: Exception | None) -> None:
        if not failure:
            given_up, self._generation = self._handed
            for name in self._giving_up[:given_up]:
                self.released(name)
            del self._giving_up[:given_up]

    def _is_unused(self, connection: sqlite3.Connection, name: str, key: str | None) -> bool:
        if not self._swept:
            self._swept = True
            self._forget_the_dead(connection)
        return not connection.execute(_TAKEN, (name, key)).fetchall()

    def _is_orphaned(self, connection: sqlite3.Connection, name: str, _: str | None) -> bool:
        if any(self.is_alive(owner) for (owner,) in connection.execute(_OWNERS_OF, (name,)).fetchall()):
            return False
        connection.execute(_CLEAR_STREAMS.sql, (name,))
        return True

    def _forget_the_dead(self, connection: sqlite3.Connection) -> None:
        owners = connection.execute("SELECT owner FROM drivers UNION SELECT owner FROM awaited").fetchall()
        for (owner,) in owners:
            if not self.is_alive(owner):
                connection.execute("DELETE FROM drivers WHERE owner = ?", (owner,))
                connection.execute("DELETE FROM awaited WHERE owner = ?", (owner,))
        connection.execute("DELETE FROM streams WHERE discussion NOT IN (SELECT discussion FROM drivers)")

    async def _claim_if(
        self, is_free: Callable[[sqlite3.Connection, str, str | None], bool], name: str, key: str | None
    ) -> bool:
        """It looks and claims in one transaction. If the caller is cancelled, the claim is given back."""

        def claim(connection: sqlite3.Connection) -> bool:
            if free := is_free(connection, name, key):
                connection.execute(_CLAIM.sql, (name, self.token, key))
            return free

        async def ask() -> bool:
            if granted := await self.store.writer.transact(claim):
                self._claims[name] = key
            return granted

        def answered(_: object) -> None:
            self._asking.discard(asking)
            self._rest()

        def give_back(_: object) -> None:
            if not asking.cancelled() and not asking.exception() and asking.result():
                self.give_up(name)

        self._lock = self._lock or self._new_lock()
        self._asking.add(asking := start_soon(ask()))
        asking.add_done_callback(answered)
        try:
            return await asyncio.shield(asking)
        except asyncio.CancelledError:
            asking.add_done_callback(give_back)
            raise

    def _new_lock(self) -> FileLock:
        lock = FileLock(self.store.home.locks / self.token)
        try:
            while not lock.acquire(patience=1):
                pass  # Another process took it for a stale one.
        except (OSError, sqlite3.Error) as error:
            raise trouble_of(error, lock.path.parent) from None
        return lock

    def _rest(self) -> None:
        """Without claims we hold no lock, so that nobody waits for us after a rebuild."""
        if not self._claims and not self._asking:
            self.close()
