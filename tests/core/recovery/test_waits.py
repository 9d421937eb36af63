import time
from datetime import UTC, datetime

import pytest

from allheard.core.recovery.classify import classify

NOW = datetime(2027, 1, 4, 10, 0, 30, tzinfo=UTC).timestamp()  # a Monday


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("said", "wait"),
    [
        ("Please try again in 644ms.", 0.644),
        ("try again in 9m38.016s", 578.016),
        ("Please retry after 20 seconds.", 20),
        ("Suggested retry after 7s.", 7),
        ("Your quota will reset after 2h3m4s.", 7384),
        ("or try again in 4 days 3 hours 2 minutes.", 356520),
        ("resets in 1 hour and 5 minutes", 3900),
        ("Try again in a minute", 60),
        ("try again in a moment", None),
        ("try again in -5s", None),
        ("50 requests per minute", None),
    ],
)
def test_waits_in_words(said, wait):
    assert classify(now=NOW, status=429, body=said).wait == (wait and pytest.approx(wait))


@pytest.mark.parametrize(
    ("said", "reset"),
    [
        ("resets 3pm (Europe/Berlin)", "2027-01-04 14:00"),
        ("resets 12:40am (Asia/Singapore)", "2027-01-04 16:40"),
        ("resets 9am", "2027-01-05 09:00"),
        ("Your limit will reset at 14:00 (No/Where).", "2027-01-04 14:00"),
        ("try again at 2:05 PM.", "2027-01-04 14:05"),
        ("try again at 10:00 AM.", "2027-01-04 10:01:30"),
        ("try again at Feb 3rd, 2027 2:05 PM.", "2027-02-03 14:05"),
        ("Resets Jul 11 at 12pm (America/Detroit)", "2027-07-11 16:00"),
        ("resets Jan 9, 10am", "2027-01-09 10:00"),
        ("resets Mon 12:00am", "2027-01-11 00:00"),
        ("resets tomorrow at 11am PT", "2027-01-05 19:00"),
        ("You will regain access on 2030-02-01 at 00:00 UTC.", "2030-02-01 00:00"),
        ("resets at 2027-01-04T15:00:00-03:30", "2027-01-04 18:30"),
        ("usage limit reached|1799100000", "2027-01-04 22:00"),
        ("resets Jan 2 at 3pm", None),
        ("resets Feb 31 at 29:99", None),
    ],
)
def test_reset_times_in_words(said, reset):
    fault = classify(now=NOW, body=f"You've hit your usage limit · {said}")
    assert (fault.kind, fault.reset_at) == ("quota", reset and at(reset))


def test_a_time_without_a_zone_is_this_machines(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time.tzset()
    assert classify(now=NOW, status=429, body="try again at 8:00 PM").reset_at == at("2027-01-04 11:00")


@pytest.mark.parametrize(
    ("headers", "wait", "reset"),
    [
        ({"Retry-After": "2", "Retry-After-Ms": "1500"}, 1.5, None),
        ({"retry-after": "Mon, 04 Jan 2027 10:01:00 GMT"}, None, NOW + 30),
        *(
            ({"retry-after": odd}, None, None)
            for odd in ("-1", "nan", "inf", "soon", "", "Fri, 01 Jan 1999 00:00 GMT")
        ),
        ({"x-ratelimit-reset": "1799100000000"}, None, 1799100000),
        ({"anthropic-ratelimit-tokens-reset": "2027-01-04T10:01:00Z"}, None, NOW + 30),
        ({"x-ratelimit-reset-tokens": "6m0s", "x-ratelimit-remaining-tokens": "900"}, None, None),
        ({"x-ratelimit-reset-tokens": "6m0s", "retry-after": "3"}, 3, None),
    ],
)
def test_headers(headers, wait, reset):
    fault = classify(now=NOW, status=429, headers=headers)
    assert (fault.kind, fault.wait, fault.reset_at) == ("rate_limit", wait, reset)
