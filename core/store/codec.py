"""Events as stored: JSON, with each `Text` replaced by its number within the discussion."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cache

import msgspec

from allheard.core.discussion.events import Event
from allheard.core.discussion.setup import Text
from allheard.core.errors import StoreError
from allheard.core.store.sqlite.trouble import Newer

StoredText = tuple[int, bool, Text]
"""A text is stored as its number, whether search covers it, and its words."""

_LEFT_OUT = Text("…")
_TEXT_FOR: ContextVar[Callable[[int], Text]] = ContextVar("text_for")


class Codec:
    """One discussion's texts, numbered from 1, and the way between its events and bytes."""

    def __init__(self) -> None:
        self.texts: dict[int, Text] = {}
        self._refs: dict[str, int] = {}
        self._searchable: set[int] = set()
        self._new: list[StoredText] = []

    def learn(self, texts: Iterable[StoredText]) -> None:
        for ref, searchable, text in texts:
            self.texts[ref], self._refs[text] = text, ref
            if searchable:
                self._searchable.add(ref)

    def make_searchable(self, text: Text | None) -> None:
        """A text that is known already, perhaps from a cut stream, comes once more among the new ones."""
        if text is not None and (ref := self._refs.get(text, len(self.texts) + 1)) not in self._searchable:
            self._add((ref, True, text))

    def encode(self, event: Event) -> bytes:
        # A string, so that a `Text` that slips into a plain field spoils that field and no more.
        return msgspec.json.encode(event, enc_hook=lambda text: f"#{self._refer(text)}")

    def take_new_texts(self) -> list[StoredText]:
        new, self._new = self._new, []
        return new

    def decode(self, bodies: Iterable[bytes]) -> list[Event]:
        return decode(bodies, self.texts.__getitem__)

    @staticmethod
    def decode_without_texts(bodies: Iterable[bytes]) -> list[Event]:
        return decode(bodies, lambda _: _LEFT_OUT)

    def _refer(self, text: Text) -> int:
        if text not in self._refs:
            self._add((len(self.texts) + 1, False, text))
        return self._refs[text]

    def _add(self, stored: StoredText) -> None:
        self.learn([stored])
        self._new.append(stored)


def decode(bodies: Iterable[bytes], text_for: Callable[[int], Text]) -> list[Event]:
    token = _TEXT_FOR.set(text_for)
    try:
        events: list[Event] = _decoder().decode(b"[" + b",".join(bodies) + b"]")
    except msgspec.ValidationError as error:  # Only rows whose checksum holds come here.
        raise Newer(error) from None
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise StoreError(f"Part of a discussion's journal cannot be read ({error}).") from None
    finally:
        _TEXT_FOR.reset(token)
    return events


def _text(_: type, ref: str) -> Text:
    # A plain string that slipped into the field of a `Text` is stored as it is.
    return _TEXT_FOR.get()(int(ref[1:])) if ref[:1] == "#" and ref[1:].isdecimal() else Text(ref)


@cache
def _decoder() -> msgspec.json.Decoder[list[Event]]:
    """The decoder is built once: that takes longer than decoding a discussion."""
    return msgspec.json.Decoder(list[Event], dec_hook=_text)
