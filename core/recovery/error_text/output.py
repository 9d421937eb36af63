"""Tell an error message that stands in an answer's place from an answer that talks about errors."""

import re
from typing import NamedTuple

from allheard.core.recovery.error_text.body import is_error_body, parse_json
from allheard.core.text import printable

LONGEST = 4000

_TOOL = (
    r"(?:claude(?: code)?|anthropic|openai|codex|gemini|google(?: ai)?|ollama|lm ?studio|openrouter|groq"
    r"|mistral|deepseek)"
)
# Openings that only a program writes, whatever follows them.
_PROGRAM_SPEAKS = (
    r"\[(?:\w+ ){0,2}(?:error|fehler)(?::.*)?\](?:\nplease .*)?"
    rf"|(?:{_TOOL} )?(?:api|cli|http) (?:request )?(?:error|failed):? \(?[45]\d\d\b\)?(?:[:.].*"
    rf"| (?-i:[A-Z{{(]).*| -.*)?"
    rf"|(?:{_TOOL}(?: cli| api| request)?|agent|api|cli|unknown) (?:error|fehler|failed)(?:\.?|:.*"
    rf"| \([^()]*\)(?::.*)?)"
    rf"|{_TOOL}(?: cli)? (?:failed without error details|exited with (?:code|status) \d+)(?:[.:].*)?"
    r"|.*\(exit code:? \d+\)|(?:command|process) (?:failed|exited) with (?:exit )?(?:code"
    r"|status) \d+(?:\.?|:.*)"
    r"|traceback \(most recent call last\):\n  file .*|execution error|error: reached max turns.*"
    r"|(?:error code: |unexpected status )[45]\d\d\b.*|failed to (?:spawn|start) [\w -]{1,30}:.*"
    r"|(?:exceeded retry limit, last status|stream disconnected before completion"
    r"|incomplete response returned, reason|connection failed): .*|prompt is too long · .*"
    r"|codex ran out of room in the model's context window\..*|when using gemini api, you must specify .*"
)
# Openings that a person might write too: what follows must be an error that we know.
_MAYBE_A_LABEL = r"(?:error|fatal|fehler|(?-i:[\w.]*(?:Error|Exception))): .*"
_LABEL = r"(?:[\w.]*error|fehler): "
_MESSAGES = (
    rf"(?:{_TOOL}(?: cli| api)? )?(?:(?:the )?(?:request|operation|connection) )?(?:timed out|timeout)"
    r"(?: (?:after|nach) [\d.]+ ?[a-z]+)?|(?:this|the) operation was aborted(?: due to timeout)?"
    r"|fetch failed|socket hang up|network error|connection (?:error|failed|refused|reset(?: by peer)?)"
    r"|(?:connect|read|getaddrinfo|spawn(?: \S+)?) (?-i:E[A-Z_]{4,})(?: \S+)?|(?:\S+: ){1,3}command not found"
    rf"|{_TOOL}(?: cli)? (?:is )?not (?:found|installed|authenticated)"
    rf"|(?:cannot|could not|unable to|failed to) connect to (?:{_TOOL}|api)(?: (?:server|app))?(?: at \S+)?"
    r"|(?:[45]\d\d )?(?:too many requests|internal server error|bad gateway|service unavailable|unauthorized"
    r"|overloaded|gateway time-?out)|rate limit (?:exceeded|reached)|quota exceeded|resource exhausted"
    r"|(?:claude (?:ai )?)?(?:usage|session|weekly|opus(?: weekly)?|\d-hour) limit reached"
    r"|you've (?:hit|reached) your (?:[\w-]+ ){0,2}limit|you're out of (?:extra )?usage"
    r"|you exceeded your current quota(?:, please check your plan and billing details)?"
    r"|you have exhausted your (?:daily quota|capacity) on this model|insufficient (?:balance|credits)"
    r"|(?:your )?credit balance is too low(?: to access the anthropic api)?"
    r"|(?:invalid|incorrect|missing) api key(?: provided: \S+)?|api key not valid|not logged in"
    r"|authentication (?:failed|required)|oauth token (?:has expired|revoked)"
    r"|(?:prompt|input) is too long(?:: \d+ tokens > \d+ maximum)?|context length exceeded"
    r"|(?:the )?model \S+ (?:not found(?:, try pulling it first)?|does not exist)|the model is overloaded"
    r"|selected model is at capacity|there's an issue with the selected model \(\S+\)"
    r"|the model \S+ does not exist or you do not have access to it"
    r"|we're currently experiencing high demand, which may cause temporary errors"
    r"|the model (?:response was blocked due to [\w ]+|returned an empty response[\w ]*)"
    r"|(?:no|empty) response(?: received)?(?: from [\w ]{1,20})?"
    r"|response blocked by safety filters|unknown error occurred|cannot connect to local api at \S+"
    r"|no model loaded in local api|terminated|(?:headers|body|connect) timeout error"
    r"|write (?-i:E[A-Z]{3,})|spawn (?-i:E2BIG)"
)
# What programs add after such a message. An expert who goes on in any other way is answering.
_ADVICE = (
    r"(?:please|try again|retry (?:in|after)|resets?|your (?:limit|quota) (?:will )?resets?|upgrade|visit|run"
    r"|check your|fix external|for more|to get more|it may not|is \w+ running|install|contact|/\w+"
    r"|this (?:may be|is) (?:a |usually )?(?:transient|temporary|server-side)|https?:|\d{10})\b"
)
_CLAUSE_END = r"\s*(?:[.!?](?:\s+|$)|[·∙•|\n]| [-–—] )\s*"


class PrintedError(NamedTuple):
    text: str
    certain: bool
    """It is an error even if no table knows its words."""


def error_in_output(output: str) -> PrintedError | None:
    output = output.strip()
    if len(output) > LONGEST:
        return None
    text = printable(output).replace("’", "'").lstrip("❌⚠️✖✗■ \n")
    if not text or re.search(r"\[\W{0,4}position\b|^#+ |```", text, re.IGNORECASE | re.MULTILINE):
        return None
    if is_error_body(parse_json(text)) or _whole(_PROGRAM_SPEAKS, text) or _is_known_message(text):
        return PrintedError(text, certain=True)
    if _whole(_MAYBE_A_LABEL, text) and "\n\n" not in text:
        return PrintedError(text, certain=_whole(rf"{_LABEL}(?:{_PROGRAM_SPEAKS})", text))
    return None


def _whole(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def _is_known_message(text: str) -> bool:
    first, *rest = re.split(_CLAUSE_END, " ".join(text.replace("\n", " · ").split()))
    return _whole(f"(?:{_LABEL})?(?:{_MESSAGES})", first) and all(
        re.match(_ADVICE, clause, re.IGNORECASE) for clause in rest if clause
    )
