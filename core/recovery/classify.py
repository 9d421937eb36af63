"""Turn what an error channel said into a fault. An answer's own text is never classified."""

import re
from collections.abc import Iterable, Mapping

from allheard.core.recovery import waits
from allheard.core.recovery.error_text import tables
from allheard.core.recovery.error_text.body import ErrorBody, read_body
from allheard.core.recovery.error_text.output import error_in_output
from allheard.core.recovery.faults import Fault, Kind
from allheard.core.recovery.waits import Hint

_WAIT_FIELDS = (
    "retrydelay",
    "retry_after",
    "retry_after_seconds",
    "resets_at",
    "resetsat",
    "resets_in_seconds",
)
_WAITING_HELPS = ("rate_limit", "quota", "overloaded", "server_error")


def classify(
    *,
    now: float,
    status: int | None = None,
    body: bytes | str | object = "",
    headers: Mapping[str, str] | None = None,
    default: Kind = "unknown",
) -> Fault:
    """`body` is raw, prose, or decoded JSON. A status under 300 says nothing, and is ignored."""
    error = read_body(body)
    words = " ".join(error.message.lower().replace("’", "'").split())
    status = status if status and status >= 300 else None
    detail = _detail(status, error)
    if spent := _spent_google_quota(error, words, detail, now):
        return spent
    kind = _kind(error, words, status or error.status) or default
    hint = _hint(kind, error, words, headers or {}, now) or Hint()
    if kind == "rate_limit" and hint == Hint() and re.search(tables.DAILY, words):
        return Fault("quota", detail, model_only=True)
    if kind == "quota" and status == 429 and _is_brief(hint) and not _names_a_quota(error.labels):
        kind = "rate_limit"  # whatever the words call it
    return Fault(
        kind,
        detail,
        wait=hint.wait,
        reset_at=hint.reset_at,
        model_only=kind == "quota" and bool(re.search(tables.ONE_MODEL, words)),
        output_limit=kind == "bad_output" and bool(re.search(tables.OUTPUT_LIMIT, words)),
        window=_window(error, words) if kind == "context_overflow" else None,
    )


def error_message_fault(text: str, now: float) -> Fault | None:
    """The fault, if this output of a program without an error channel is wholly an error message."""
    if (found := error_in_output(text)) is None:
        return None
    fault = classify(now=now, body=found.text)
    return fault if found.certain or fault.kind != "unknown" else None


def _kind(error: ErrorBody, words: str, status: int | None) -> Kind | None:
    labels = error.labels
    if "flagged_input" in error.fields or any(map(_names_a_refusal, labels)):
        return "refused"
    if _names_a_quota(labels):
        return "quota"
    if status is None and (stated := re.search(tables.STATUS_IN_WORDS, words)):
        status = int(stated[1])
    if status in (401, 403, None) and re.search(tables.ONE_MODEL_DENIED, " ".join([*labels, words])):
        return "config"
    return (
        _labelled(tables.EXACT_LABELS, labels)
        or _worded(tables.TELLING_WORDS, words)
        or _labelled(tables.BROAD_LABELS, labels)
        or _by_status(status)
        or _worded(tables.LAST_WORDS, words)
        or _labelled(tables.LAST_LABELS, labels)
    )


def _names_a_refusal(label: str) -> bool:
    return label.endswith(tables.REFUSAL_LABEL_ENDINGS) and not re.search("data|retention|access", label)


def _names_a_quota(labels: list[str]) -> bool:
    by_ending = any(label.endswith(tables.QUOTA_LABEL_ENDINGS) for label in labels)
    return by_ending or _labelled(tables.EXACT_LABELS, labels) == "quota"


def _is_brief(hint: Hint) -> bool:
    return hint.wait is not None and hint.wait <= 60


def _labelled(table: Mapping[str, Kind], labels: list[str]) -> Kind | None:
    return next((table[label] for label in labels if label in table), None)


def _worded(table: Iterable[tuple[Kind, str]], words: str) -> Kind | None:
    return next((kind for kind, pattern in table if re.search(pattern, words)), None)


def _by_status(status: int | None) -> Kind | None:
    if status is None:
        return None
    return tables.STATUSES.get(status, "server_error" if status >= 500 else "config")


def _spent_google_quota(error: ErrorBody, words: str, detail: str, now: float) -> Fault | None:
    """These come with a wait of seconds that is untrue."""
    if "quota" in words and re.search(r"limit: 0\b(?!\.\d)", words):
        return Fault("quota", detail, model_only=True)
    if any("PerDay" in str(name) for name in error.values("quotaid")) or "your daily quota" in words:
        return Fault(
            "quota", detail, reset_at=waits.next_midnight("America/Los_Angeles", now), model_only=True
        )
    return None


def _hint(kind: Kind, error: ErrorBody, words: str, headers: Mapping[str, str], now: float) -> Hint | None:
    if kind not in _WAITING_HELPS:
        return None
    # OpenRouter repeats the upstream's headers in the body.
    quoted = [item for found in error.values("headers") if isinstance(found, dict) for item in found.items()]
    named = {str(name).lower(): str(value) for name, value in [*quoted, *headers.items()]}
    in_fields = (waits.from_value(value, now) for value in error.values(*_WAIT_FIELDS))
    hint = waits.from_headers(named, now) or next(filter(None, in_fields), None)
    hint = hint or waits.from_text(error.message, now)
    if hint is None and (kind == "rate_limit" or (kind == "quota" and re.search(tables.DAILY, words))):
        return waits.from_buckets(named, now)
    return hint


def _window(error: ErrorBody, words: str) -> int | None:
    words = re.sub(r"(?<=\d),(?=\d{3}\b)", "", words)
    stated = [str(value) for value in error.values("n_ctx")]
    if "characters" not in words:
        stated += [found[1] for pattern in tables.WINDOWS if (found := re.search(pattern, words))]
    return next((int(size) for size in stated if re.fullmatch("[1-9][0-9]{2,8}", size)), None)


def _detail(status: int | None, error: ErrorBody) -> str:
    label = next((label for label in error.labels if label != "error" and not label.isdigit()), "")
    if label in error.message.lower():
        label = ""
    source = " ".join(filter(None, [f"HTTP {status}" if status else "", label[:60]]))
    return ": ".join(filter(None, [source, error.message]))
