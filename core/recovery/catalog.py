"""What a fault means and what to do about it, in plain words."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from allheard.core.errors import unknown
from allheard.core.recovery.catalog_table import CODES, KINDS, FaultWords
from allheard.core.recovery.faults import Fault, Kind
from allheard.core.recovery.policy import RULES, Policy
from allheard.core.text import one_line

Keys = Mapping[str, str]
"""The dashboard's key for each act, such as "retry", as the user has mapped it."""

_LOG_IN = {
    "claude": "Log in with `claude auth login`.",
    "codex": "Log in with `codex login`.",
    "gemini": "Run `gemini` once and log in.",
}
_PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "gemini": "@google/gemini-cli"}
_START = {
    "ollama": "Start it with `ollama serve`.",
    "lmstudio": "Start its server with `lms server start`.",
    "llamacpp": "Start `llama-server`.",
    "vllm": "Start it with `vllm serve`.",
}
_BAD_KEY = "(?:invalid|incorrect) api key|key not valid"
_ENDED = "no longer supported"
_SOURCES = ("web", "tool")
_VARIABLE = r"\b([A-Za-z_]\w*) is (?:not set|empty)|\bkey from (\w+)\)"
_NO_MODEL = "model.{0,100}(?:not.found|not exist)|no model named"
_TELLING = (
    rf"\b[A-Z_][A-Z\d_]* is (?:not set|empty)|\(?key from \w+\)|ollama pull"
    rf"|(?i:certificate|{_BAD_KEY})|{_ENDED}"
)


class Entry(Struct, frozen=True):
    name: str
    """A kind such as `quota`, or a code such as `E302`."""
    title: str
    cause: str
    handling: str
    advice: str
    retries: int | None
    """Immediate retries by default. None where the retry table has no row for it."""
    waits: tuple[float, ...]
    """Seconds before each of them."""


class Explanation(Struct, frozen=True):
    label: str
    sentence: str
    next_step: str


def entries() -> list[Entry]:
    """Every kind of fault, then every code."""
    implied = {Policy().settle(Fault(kind), 0).code: RULES[kind] for kind in get_args(Kind)}
    listed = []
    for name, row in [*KINDS.items(), *CODES.items()]:
        rule = RULES.get(name) or implied.get(name)
        waits = tuple(rule.wait_before(retry + 1) for retry in range(rule.retries)) if rule else ()
        retries = rule.retries if rule else None
        listed.append(Entry(name, row.title, row.cause, row.handling, row.advice, retries, waits))
    return listed


def entry(name: str) -> Entry:
    """Letter case, and dashes for underscores, do not matter. Raises `InputError` for an unknown name."""
    by_name = {listed.name.lower(): listed for listed in entries()}
    if found := by_name.get(re.sub("[- ]", "_", name.strip().lower())):
        return found
    raise unknown("error code", name, [*KINDS, *CODES])


_NO_CHOICE = FaultWords(
    "No clear choice",
    "The answer names no option, or several.",
    "Keeps the text and asks for the choice alone. It never guesses.",
    "Read the answer and enter its choice yourself.",
    "{model} answered without a clear choice.",
)


def explain(
    fault: Fault, model: str, *, task_id: str | None = None, keys: Keys | None = None, imported: bool = False
) -> Explanation:
    """The next step names dashboard keys if `keys`, else commands if there is a `task_id`."""
    provider, _, name = model.partition("/")
    is_source = provider in _SOURCES and bool(name)
    if is_source:
        provider = model = name
    row = _row(fault) if fault.lacks == "position" else _NO_CHOICE
    row = row._replace(sentence=row.sentence.format(model=model, provider=provider))
    if not is_source:
        row = _particular(row, fault, provider, name)
    elif fault.kind == "quota":
        row = row._replace(sentence=f"{model} asks for a long wait.", advice="Wait.")
    elif fault.kind == "network":
        row = row._replace(advice="Check the address, the network and the proxy.")
    actions = _actions(fault, task_id, keys, is_source)
    if imported:
        command = f"`allheard retry {task_id} --with PROVIDER/MODEL`, or `allheard answer {task_id}`"
        pressed = "Press {another} to ask someone, {manual} to answer, or {skip} to skip."
        actions = pressed.format_map(keys) if keys else f"Close it with {command}."
        row = row._replace(advice="")
    advice = "" if actions and fault.kind in ("human", "stopped", "unclear") else row.advice
    return Explanation(row.label or row.title.lower(), row.sentence, f"{advice} {actions}".strip())


def _row(fault: Fault) -> FaultWords:
    """A code's own row, unless the code is only another name for the kind."""
    row = CODES.get(fault.code or "")
    if row is None or row.cause == KINDS[fault.kind].cause:
        return KINDS[fault.kind]
    return row._replace(sentence=row.sentence or row.cause)


def without_quotes(fault: Fault) -> Fault:
    """The fault with only those phrases of its detail that choose an explanation.

    An error can echo the prompt, and a breaker hands its fault on to other discussions.
    """
    phrases = re.findall(_TELLING, fault.detail)
    if re.search(_NO_MODEL, fault.detail, re.IGNORECASE):
        phrases.append("model not found")
    return replace(fault, detail="; ".join(dict.fromkeys(phrases)))


def _particular(row: FaultWords, fault: Fault, provider: str, name: str) -> FaultWords:
    """The row with whatever this provider and this fault let us say more exactly."""
    model = f"{provider}/{name}" if name else provider
    match fault.kind:
        case "quota":
            return _quota(row, fault, model if fault.model_only else provider)
        case "auth":
            return _auth(row, fault, provider)
        case "config" if provider == "imported":
            return row._replace(label="no model", sentence="This seat was imported, and has no model to ask.")
        case "config":
            return _config(row, fault, provider, name)
        case "not_installed" if provider in _PACKAGES:
            return row._replace(advice=f"Install it with `npm install -g {_PACKAGES[provider]}`.")
        case "network" if "certificate" in fault.detail.lower():
            advice = "If your network has its own certificate authority, name its file in SSL_CERT_FILE."
            return row._replace(sentence=f"The certificate of {provider} is not trusted.", advice=advice)
        case "network" if provider in _START:
            return row._replace(advice=f"Is {provider} running? {_START[provider]}")
        case "context_overflow" if fault.window:
            return row._replace(sentence=f"{row.sentence[:-1]}, which takes {fault.window:,} tokens.")
        case "bad_output" if fault.output_limit:
            return row._replace(
                label="cut off",
                sentence=f"The answer from {model} was cut off at the output limit.",
                advice=f"Raise `max_output` under `[providers.{provider}]`, or choose another model.",
            )
        case "bad_output" if fault.detail and not fault.code:
            said = one_line(fault.detail, 160).rstrip(".")
            return row._replace(sentence=f"The answer from {model} cannot be used. {said}.")
    return row


def _quota(row: FaultWords, fault: Fault, whose: str) -> FaultWords:
    if fault.reset_at is None:
        return row._replace(sentence=f"{whose} has no credit or allowance left.")
    # A clock time alone would mislead once it is nearly a day away.
    days = (fault.wait or 0) / 86400
    form = "%H:%M" if days < 0.8 else "%a %H:%M" if days < 6 else "%Y-%m-%d"
    when = datetime.fromtimestamp(fault.reset_at).strftime(form)
    return row._replace(
        label=f"usage limit until {when}",
        sentence=f"The usage limit of {whose} resets {'at' if days < 0.8 else 'on'} {when}.",
        advice="Wait until then.",
    )


def _auth(row: FaultWords, fault: Fault, provider: str) -> FaultWords:
    if variable := re.search(_VARIABLE, fault.detail):
        unset, rejected = variable.groups()
        if unset:
            sentence = f"{provider} needs a key, and {unset} is not set."
            return row._replace(label="no key", sentence=sentence, advice=f"Set {unset} and start again.")
        sentence = f"{provider} did not accept the key in {rejected}."
        advice = f"Put a valid key in {rejected} and start again."
        return row._replace(label="key rejected", sentence=sentence, advice=advice)
    if _ENDED in fault.detail:
        advice = "Set GEMINI_API_KEY and use google/MODEL. With a licence, set GOOGLE_CLOUD_PROJECT."
        sentence = "Google has ended personal log-ins for Gemini CLI."
        return row._replace(label="log-in ended", sentence=sentence, advice=advice)
    if provider in _LOG_IN and not re.search(_BAD_KEY, fault.detail.lower()):
        return row._replace(sentence=f"{provider} is not logged in.", advice=_LOG_IN[provider])
    return row


def _config(row: FaultWords, fault: Fault, provider: str, name: str) -> FaultWords:
    if not re.search(_NO_MODEL, fault.detail, re.IGNORECASE):
        said = one_line(fault.detail, 160)
        return row._replace(sentence=f"{row.sentence[:-1]}: {said.rstrip('.')}.") if said else row
    row = row._replace(label="unknown model", sentence=f"{provider} has no model named {name}.")
    if provider == "ollama" or "ollama pull" in fault.detail:
        return row._replace(advice=f"Get it with `ollama pull {name}`, or correct the name.")
    return row._replace(advice="Correct the model's name in the settings, or name another.")


def _actions(fault: Fault, task_id: str | None, keys: Keys | None, is_source: bool) -> str:
    by_hand = fault.kind in ("human", "unclear")
    elsewhere = fault.kind in ("quota", "refused", "context_overflow")
    if keys:
        r, m, s, a = (keys[act] for act in ("retry", "manual", "skip", "another"))
        if fault.kind == "inaccessible":
            return f"Or press {a} to look for an archived copy, or {s} to go on without it."
        if is_source:
            return f"Press {r} to try again, or {s} to go on without it."
        if fault.kind == "human":
            return f"Press {m} to answer, or {s} to skip."
        if by_hand:
            return f"Press {m} to enter the {fault.lacks} yourself, or {r} to ask again."
        if elsewhere:
            return f"Or press {a} to ask someone else, {m} to answer yourself, or {s} to skip."
        return f"Press {r} to retry, or {a} to ask someone else."
    if task_id is None:
        return ""
    if fault.kind == "inaccessible":
        return f"Or try `allheard retry {task_id} --with archive` (the archive learns the URL)."
    if is_source:
        return f"Try again with `allheard retry {task_id}`, or go on with `allheard skip {task_id}`."
    if by_hand:
        words = "--position POSITION --text TEXT" if fault.lacks == "position" else "--text OPTION"
        return f"Answer with `allheard answer {task_id} {words}`."
    if elsewhere:
        return f"Or ask someone else with `allheard retry {task_id} --with PROVIDER/MODEL`."
    if fault.kind == "config":
        return f"Retry with `allheard retry {task_id}`, adding `--with PROVIDER/MODEL` for another."
    return f"Retry with `allheard retry {task_id}`."
