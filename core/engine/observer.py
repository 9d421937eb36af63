"""What the engine's news is kept for: other processes see the breakers."""

import msgspec

from allheard.core.engine.runtime import Observer
from allheard.core.recovery.breaker import BreakerView
from allheard.core.store.store import Store
from allheard.core.store.writer import Rows


class StoreObserver(Observer):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._breakers: dict[str, BreakerView] = {}

    def breaker_changed(self, view: BreakerView) -> None:
        self._breakers[view.scope] = view
        self._store.writer.include(self)

    def hand_over(self, rows: Rows) -> None:
        changed, self._breakers = self._breakers, {}
        for scope, view in changed.items():
            rows["REPLACE INTO breakers VALUES (?, ?)"].append((scope, msgspec.json.encode(view)))
