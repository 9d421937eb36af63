"""Read an error body, whichever of its many shapes it has."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

LONGEST_BODY = 64 * 1024
LONGEST_MESSAGE = 8000

_LABEL_FIELDS = ("limit_source", "error_code", "reason", "code", "type", "status", "error_type")
_MESSAGE_FIELDS = ("message", "msg", "error", "detail", "error_description", "raw")
_ECHOED_INPUT = ("input", "flagged_input", "failed_generation")


class ErrorBody(NamedTuple):
    message: str
    fields: dict[str, list[Any]]
    """Every value at any depth, under its name in lower case."""

    def values(self, *names: str) -> list[Any]:
        return [value for name in names for value in self.fields.get(name, ())]

    @property
    def labels(self) -> list[str]:
        return [value.lower() for value in self.values(*_LABEL_FIELDS) if isinstance(value, str)]

    @property
    def status(self) -> int | None:
        """A code that stands for an HTTP status, as in an error that follows a 200."""
        codes = map(str, self.values("code", "status", "status_code"))
        return next((int(code) for code in codes if re.fullmatch("[45][0-9][0-9]", code)), None)


def read_body(body: object) -> ErrorBody:
    if isinstance(body, bytes):
        body = body.decode(errors="replace")
    fields: dict[str, list[Any]] = {}
    if not isinstance(body, str):
        _collect(body, fields)
        return ErrorBody(_message(fields) or str(body or "")[:LONGEST_MESSAGE], fields)
    text = body[:LONGEST_BODY].strip()
    if text.startswith("<"):
        title = re.search(r"<(?:title|h1)[^<>]*>([^<]+)", text, re.IGNORECASE)
        return ErrorBody(" ".join((title[1] if title else re.sub("<[^<>]*>", " ", text)).split())[:300], {})
    _collect(text, fields)
    return ErrorBody((parse_json(text) is not None and _message(fields)) or _both_ends(text), fields)


def is_error_body(body: object) -> bool:
    """It tells whether decoded JSON is a vendor's error reply."""
    if isinstance(body, list) and len(body) == 1:
        body = body[0]
    return isinstance(body, dict) and bool(body.get("error") or body.get("object") == "error")


def parse_json(text: str | bytes) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def _both_ends(text: str) -> str:
    """A program's reason for failing may stand before its noise or after it."""
    half = LONGEST_MESSAGE // 2
    return text if len(text) <= LONGEST_MESSAGE else f"{text[:half]} … {text[-half:]}"


def _message(fields: dict[str, list[Any]]) -> str:
    texts = [value for name in _MESSAGE_FIELDS for value in fields.get(name, ()) if isinstance(value, str)]
    prose = [text.strip() for text in texts if not isinstance(parse_json(text), dict | list)]
    return " ".join(dict.fromkeys(prose))[:LONGEST_MESSAGE].strip()


def _collect(value: object, fields: dict[str, list[Any]], depth: int = 0) -> None:
    if depth > 10:
        return
    for name, inner in _children(value):
        if name not in _ECHOED_INPUT:
            fields.setdefault(name, []).append(inner)
            _collect(inner, fields, depth + 1)
        else:
            fields.setdefault(name, [])


def _children(value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        yield from ((str(name).lower(), inner) for name, inner in value.items())
    elif isinstance(value, list):
        yield from (("", inner) for inner in value[:100])
    elif isinstance(value, str) and "{" in value:
        # Gateways and programs quote the upstream's JSON inside their own message.
        quoted = parse_json(value) or parse_json(value[value.index("{") : value.rfind("}") + 1])
        if isinstance(quoted, dict | list):
            yield "", quoted
