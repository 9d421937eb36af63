"""A prompt is a list of parts, so that the journal stores each long text once."""

import re
from zlib import crc32

from allheard.core.discussion.setup import Text
from allheard.core.discussion.task_kind import Parts

SHARED = Text()
"""A prompt has this part where the text ends that other seats are sent too."""


def tagged(tag: str, text: str, label: str = "") -> Parts:
    """Text cannot close its own tag and speak as us: the tag is then one that it does not hold."""
    while "</" in text and re.search(f"</(?i: ?{tag})", text):
        tag = f"{tag}-{crc32(text.encode()):x}"
    yield f"<{tag}>\n{label}\n" if label else f"<{tag}>\n"
    yield text
    yield f"\n</{tag}>\n"


def joined(parts: Parts) -> tuple[Text, ...]:
    """Stored texts stay apart, and the glue between two of them becomes one part."""
    whole: list[Text] = []
    glue = ""
    for part in parts:
        if isinstance(part, Text):
            whole += (Text(glue), part) if glue else (part,)
            glue = ""
        else:
            glue += part
    return (*whole, Text(glue)) if glue else tuple(whole)
