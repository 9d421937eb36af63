"""Where the secrets are in a text. A secret is one word, so masking it hides no command and moves no line."""

import re
from collections.abc import Iterator

_Extent = tuple[int, int]

# Each pattern opens with plain text, which `re` finds far faster than it tries alternatives.
_KEY_SHAPES = {
    "sk-": r"[\w-]{20,}",
    "sk_": r"(?:live|test)_\w{16,}",
    "rk_live_": r"\w{16,}",
    "whsec_": r"[\w+/=]{24,}",
    "gsk_": r"\w{20,}",
    "xai-": r"[A-Za-z0-9]{32,}",
    "pplx-": r"[A-Za-z0-9]{32,}",
    "AIza": r"[\w-]{30,}",
    "GOCSPX-": r"[\w-]{20,}",
    "ya29.": r"[\w-]{30,}",
    "gh": r"[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_": r"\w{30,}",
    "glpat-": r"[\w-]{20,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{36,}",
    "pypi-AgE": r"[\w-]{40,}",
    "dckr_pat_": r"[\w-]{20,}",
    "dop_v1_": r"[a-f0-9]{40,}",
    "shpat_": r"[a-f0-9]{32,}",
    "hvs.": r"[\w-]{24,}",
    "SG.": r"[\w-]{16,}+\.[\w-]{16,}",
    "AGE-SECRET-KEY-": r"[A-Z0-9]{40,}",
    "xox": r"[abeprs]-[\w-]{20,}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "eyJ": r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
}
# These are searched in lower case. Each has the plain text that it needs, and its secret as group 1.
_INTRODUCED = {
    "hooks.slack.com": r"/(?:services|workflows|triggers)/[\w/]{0,60}/(\w{20,})",
    "/api/webhooks/": r"\d+/([\w-]{40,})",
    "bearer ": r"(?=[\w.~+/-]{0,64}\d)([\w.~+/-]{12,}+=*)(?![(\[])",
    "authorization": r"\W{1,6}(?:basic|token) ([\w+/-]{12,}+=*)",
    "curl ": r"[^\n]{0,200}? (?:-u ?|--user[ =])[\"']?[\w.@-]+:([^\s\"'`$;|&<{]{4,}+)(?![$`{])",
    "mysql": r"\w{0,8} [^\n]{0,200}?(?<= )-p[\"']?([^\s\"'`$;|&<{]{4,}+)(?![$`{])",
    "identified by ": r"[\"']([^\s\"'`$%{]{4,})[\"']",
}

_PASSWORD_NAMES = ("password", "passwd", "passphrase", "pass", "pwd", "secret")
_TOKEN_NAMES = ("token", "key", "credential", "auth", "sig")
_ASSIGNED = (
    r"(?:[_-]?(?:data|base|value|\d)|s|nature)?(?![a-z])"
    r"(?P<sign>(?:\\?[\"'])?\]?[ \t]{0,40}(?:: ?[\w&.\[\]]{1,20} ?=|:=|=>|={1,3}|:|\|\||\?\?)[ \t]{0,40}"
    r"|[\"'], ?(?=[\"'])|>| |\"?\n[ +-]{1,40}value: )"
    r"(?:[br]?\\?(?P<quote>[\"'])(?P<quoted>[^\s\"'`]{4,8000}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`;<>|\\(){}\[\],]{4,8000}+)(?![({\[]))"
)
_NOT_A_LITERAL = (
    r"\$[({]|\{\w*\}|\{[{%]|#\{|%\(|^[$%][\w:]+%?$|^<.*>$|^[*x.•:]+$|^\[redacted\]$|://|^[.~]*/[a-z0-9_./-]*$"
    r"|^(?:true|false|null|none|string|bytes|boolean|required|optional|undefined|hidden|text)$"
)
_URL_USER = (
    r"://([^\s/:@\"'<>\[]{0,256}+)(?::([^\s\"'<>`]{0,256}?))?@(?=[\w-]++[.:]|[^\s@\"'<>]{0,256}+(?!@))"
)
_KEY_EDGE = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_BASE64 = r"(?>(?:\\[rn])?)([A-Za-z0-9/](?>(?:[A-Za-z0-9+/]++|\\/)*)=*)"
_LONGEST_KEY = 20_000
# Git heads a hunk with an earlier line, and a hunk may lie wholly inside a key.
_HUNK_IN_A_KEY = (
    r"\n@@ [^@\n]{1,60}@@(?: ([A-Za-z0-9+/]{4,76}+=*)\r?$|.*)"
    r"((?:\n[ +-][ \t]*+(?:[A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64})\r?$)*)"
)


def secrets_in(text: str) -> Iterator[list[_Extent]]:
    """Each secret as its spans: one, or one for each line of a private key. They may overlap."""
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    yield from _private_keys(text)
    for spans in (_vendors_keys(text), _introduced(lower), _in_urls(text), _assigned(text, lower)):
        yield from ([span] for span in spans)


def _matches(start: str, rest: str, text: str) -> Iterator[re.Match[str]]:
    """A pattern is compiled only if it could match, which keeps the start quick."""
    return re.finditer(re.escape(start) + rest, text, re.ASCII | re.MULTILINE) if start in text else iter(())


def _vendors_keys(text: str) -> Iterator[_Extent]:
    for start, rest in _KEY_SHAPES.items():
        word = re.escape(start)
        for match in _matches(start, rf"(?:(?<![\w-]{word})|(?<=\\n{word})|(?<=^-{word})){rest}", text):
            # Names such as `sk-fading-circle-wrapper` have a key's prefix, but are words.
            if _has(match[0], "[A-Z]", "[a-z]", "[0-9]") or _has(match[0], "[A-Za-z0-9]{16}"):
                yield match.span()


def _introduced(lower: str) -> Iterator[_Extent]:
    for start, rest in _INTRODUCED.items():
        yield from (match.span(1) for match in _matches(start, rest, lower) if _is_literal(match[1]))


def _in_urls(text: str) -> Iterator[_Extent]:
    for match in re.finditer(_URL_USER, text) if "@" in text else ():
        user, password = match.groups()
        if password and re.match(r"(?:\d{1,5}|\$?\{?\w+\}|\$\w+)[/?#]", password):
            is_web = text.endswith(("http", "https", "ws", "wss", "docker", "oci"), 0, match.start())
            if is_web or "." in user or user == "localhost":
                continue  # It is a port, and the @ belongs to the path.
        if password and _is_literal(password):
            yield match.span(2)
        if _is_literal(user) and _is_token(user, 20 if password else 10):
            yield match.span(1)


def _assigned(text: str, lower: str) -> Iterator[_Extent]:
    """Values that their name gives away, in code, settings, options and the query of a URL."""
    for word in (*_PASSWORD_NAMES, *_TOKEN_NAMES):
        for match in _matches(word, _ASSIGNED, lower):
            start, end = match.span("quoted" if match["quote"] else "bare")
            lead = re.split(r"[^\w.?&-]", text[max(0, match.start() - 60) : match.start()])[-1]
            name = lead + text[match.start() : match.start("sign")]
            if not match["quote"] and _has(name, "[?&]"):
                end = start + len(re.split("[&#]", text[start:end])[0])
            value = text[start:end]
            if _is_literal(value) and _is_secret(word, name, match, value):
                yield start, end


def _is_secret(word: str, name: str, match: re.Match[str], value: str) -> bool:
    sign, is_option, in_query = match["sign"], name.startswith("--"), _has(name, "[?&]")
    in_prose = value.isalpha() and not match["quote"] and not match.string.startswith(" -", match.end())
    if sign == " " and not (
        (is_option and not in_prose) or (name.lower(), match["quote"]) == ("password", "'")
    ):
        return False
    if ("," in sign and (value.isupper() or not name.isupper())) or (
        sign == ">" and not match.string.startswith("</", match.end())
    ):
        return False
    in_settings = name.isupper() and sign in ("=", ": ") and not match.string.startswith(",", match.end())
    ends_field = sign == "=" and match.string.endswith(";", 0, match.start())
    is_text = (
        match["quote"] or is_option or in_query or in_settings or ends_field or sign.endswith((">", "e: "))
    )
    if not is_text and re.fullmatch(
        r"[*&!@:-]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::)[A-Za-z_]\w*)*[:?!.]?", value
    ):
        # It could be the name of a variable or a type.
        is_word = sign == ": " and value.isalpha() and value.islower() and len(value) > 7
        ends_line = match.string[match.end() : match.end() + 1] in "\r\n"
        if _has(value, "(?i)pass|pwd|secret|token|key|[.:]") or not (
            (is_word and ends_line) or _has(value, r"^(?![a-z]+_)(?!(?:[iu]|u?int|float|bytes)\d+$).*\d")
        ):
            return False
    if word in _PASSWORD_NAMES and not _has(
        name, r"(?i)^pass\d?$|[a-z](?-i:pass)$|^(?:old)?(?-i:PWD)$|s[se]?es$|ts$"
    ):
        names_it = _has(value, r"^[A-Z]+(?:_[A-Z]+)+$|(?i:^[a-z_.:-]*(?<![a-z])(?:pass|secret)[a-z_.:-]*$)")
        return not names_it and not (name.lower().endswith("pass") and value.isalpha() and not name.isupper())
    if word == "token" or _has(
        name, "(?i)(?:api|access|secret|private|signing|encryption|master|account).?key"
    ):
        return _is_token(value, 12)
    is_public = _has(name, "(?i)pub|cache|primary|foreign|[a-z](?-i:key)s?$|keys$")
    return not is_public and _has(value, "[A-Za-z0-9+/]{20}") and _is_token(value, 20)


def _private_keys(text: str) -> Iterator[list[_Extent]]:
    """Only what looks like a key's own lines, so that commands between the two edges stay in sight."""
    done = 0
    for edge in re.finditer(_KEY_EDGE, text) if "PRIVATE KEY" in text else ():
        if edge[1] == "BEGIN":
            start, limit = edge.end(), edge.end() + _LONGEST_KEY
            end = found if (found := text.find("-----", start, limit)) >= 0 else limit
            closed = bool(re.match("-+END", text[end : end + 10]))
        elif edge.start() > done + 2:  # A diff's context shows the end of a key without its start.
            start = max(done, edge.start() - _LONGEST_KEY)
            start, end, closed = max(start, text.rfind("-----", start, edge.start() - 2)), edge.start(), False
        else:
            continue
        done = end
        runs = list(re.compile(_BASE64).finditer(text, start, end))
        last = runs[-2:] if closed or edge[1] == "END" else []  # PGP ends with a checksum.
        if spans := [run.span(1) for run in runs if _is_key_line(run[1], 16 if closed else 60, run in last)]:
            yield spans
    for hunk in re.finditer(_HUNK_IN_A_KEY, text, re.MULTILINE) if "\n@@ " in text else ():
        lines = list(re.compile(_BASE64).finditer(text, *hunk.span(2)))
        spans = [line.span(1) for line in lines if _is_key_line(line[1], 60)]
        if hunk[1] and _is_key_line(hunk[1], 16, hunk[1].endswith("=")):
            spans.append(hunk.span(1))
        if spans:
            yield spans


def _is_key_line(run: str, shortest: int, may_be_last: bool = False) -> bool:
    """Two in five characters of base64 are capitals, which names and paths never reach."""
    capitals = sum(map(str.isupper, run)) / len(run)
    if len(run) >= shortest:
        return capitals >= (0.1 if len(run) >= 60 else 0.2) and (len(run) >= 60 or not run.isupper())
    return may_be_last and len(run) % 4 == 0 and (run.endswith("=") or 0.15 < capitals < 1)


def _is_literal(value: str) -> bool:
    """It is no variable, command, placeholder, path or address."""
    return bool(value) and not re.search(_NOT_A_LITERAL, value, re.IGNORECASE)


def _is_token(value: str, shortest: int) -> bool:
    if len(value) < shortest or not re.fullmatch(r"[\w+/=.~!@#$%^&*:()-]+", value):
        return False
    return _has(value, "[A-Za-z]", r"\d") or (len(value) >= 20 and _has(value, "(?:[a-z][A-Z]{2}.*){2}"))


def _has(text: str, *patterns: str) -> bool:
    return all(re.search(pattern, text) for pattern in patterns)
