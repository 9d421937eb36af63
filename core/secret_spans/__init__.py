"""These rules find the secrets in a text. Masking them hides no command and moves no line."""

from collections.abc import Iterator

from allheard.core.secret_spans import by_name, by_shape
from allheard.core.secret_spans.words import Extent


def secrets_in(text: str) -> Iterator[list[Extent]]:
    """A secret has one span, or one for each line of a private key. Spans may overlap."""
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    yield from by_shape.private_keys(text)
    for spans in (
        by_shape.vendors_keys(text),
        by_shape.in_urls(text),
        by_name.introduced(lower),
        by_name.assigned(text, lower),
        by_name.random_words_nearby(text, lower),
    ):
        yield from ([span] for span in spans)
