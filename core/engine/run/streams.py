"""Text that is still arriving, as a dashboard in this process or another sees it."""

import string
from typing import NamedTuple

from allheard.core.engine.run.driver import Driver
from allheard.core.redact import Redactor

_KEY_CHARACTERS = string.ascii_letters + string.digits + "_-"
_LONGEST_KEY = 256


class LiveText(NamedTuple):
    attempt: int
    text: str = ""
    thinking: str = ""
    queued: bool = False
    """It waits for a free slot, and has not been sent yet."""


def live_texts(driver: Driver, redactor: Redactor) -> dict[str, LiveText]:
    """The texts come by task key."""
    return {
        key: LiveText(
            number,
            _settled(attempt.stream.text, redactor),
            _settled("".join(attempt.stream.thoughts), redactor),
            attempt.began is None,
        )
        for (key, number), attempt in driver.calls.running.items()
        if attempt.call.task.kind.asks == "expert"
    }


def publish_streams(driver: Driver, redactor: Redactor) -> None:
    for key, live in live_texts(driver, redactor).items():
        attempt = driver.calls.running[key, live.attempt]
        (text_sent, thinking_sent), now_sent = attempt.published, (len(live.text), len(live.thinking))
        if now_sent != attempt.published:
            driver.journal.publish(key, live.attempt, live.text[text_sent:], live.thinking[thinking_sent:])
            attempt.published = now_sent


def _settled(text: str, redactor: Redactor) -> str:
    """Without its last, unfinished word, which may yet turn out to be a key."""
    whole_words = text.rstrip(_KEY_CHARACTERS)
    return redactor.known(whole_words if len(text) - len(whole_words) < _LONGEST_KEY else text)
