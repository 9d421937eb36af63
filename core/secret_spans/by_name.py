"""These secrets are given away by a name, a header or a command that stands before them."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import suppress

from allheard.core.secret_spans.words import Extent, has, is_literal, is_random, is_token, matches

_ARGUMENT = r"[\"']?([^\s\"'`$;|&<{]{4,}+)(?![$`{])"
_OPTION = r"[^\n]{0,200}?(?<= )"
# These are searched in lower case. Each has the plain text that it needs, and its secret as group 1.
_INTRODUCED = {
    "hooks.slack.com": r"/(?:services|workflows|triggers)/[\w/]{0,60}/(\w{20,})",
    "/api/webhooks/": r"\d+/([\w-]{40,})",
    "bearer ": r"(?=[\w.~+/-]{0,64}\d)([\w.~+/-]{12,}+=*)(?![(\[])",
    "authorization": r"\W{1,6}(?:basic|token) ([\w+/-]{12,}+=*)",
    "curl ": rf"{_OPTION}(?:-u ?|--user[ =])[\"']?[\w.@-]+:{_ARGUMENT}",
    "mysql": rf"\w{{0,8}} {_OPTION}-p{_ARGUMENT}",
    "sshpass ": rf"-p ?{_ARGUMENT}",
    " login ": rf"{_OPTION}-p {_ARGUMENT}",
    "redis-cli ": rf"{_OPTION}-a {_ARGUMENT}",
    "requirepass ": _ARGUMENT,
    "masterauth ": _ARGUMENT,
    "echo ": r"[\"']?\w+:([^\s\"'`$;|&]{4,})[\"']? ?\| ?(?:sudo )?chpasswd",
    "identified by ": r"[\"']([^\s\"'`$%{]{4,})[\"']",
    "jdbc:oracle:": r"\w+:\w+/([^\s\"'@]{4,256})@",
    "passphrase": r"[\"']? ?[:=] ?[\"']((?!enter|your|the )\w+(?: \w+){3,23})[\"']",
}

_PASSWORD_NAMES = ("password", "passwd", "passphrase", "pass", "pwd", "secret")
_TOKEN_NAMES = ("token", "key", "credential", "auth", "sig", "sessionid")
_TYPED_SIGN = r"(?:(?:: ?| )[\w&.\[\]]{1,20} ?=|\[\d*\] ?=|:[=-]|=>|={1,3}|:|\|\||\?\?)"
_WRAPPER = r"(?:secret\w*|string(?:::from)?|some|field)\((?:default=)?"
_NAME_AND_VALUE = r"[\"']?,? ?(?:\n[ +-]{1,40})?[\"']?(?:value|default)[\"']? ?[:=] ?"
_VALUE = (
    r"(?:[br]?\\?(?P<quote>\"\"\"|[\"'])(?P<quoted>[^\s\"'`]{4,8000}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`;<>|\\(){}\[\],]{4,8000}+)(?![({\[]))"
)
_ASSIGNED = (
    r"(?:[_-]?(?:data|base|value|\d)|s|nature)?(?![a-z])"
    rf"(?P<sign>(?P<paired>{_NAME_AND_VALUE})|(?:\\?[\"'])?\]?[ \t]{{0,40}}{_TYPED_SIGN}[ \t]{{0,40}}"
    rf"(?:{_WRAPPER}|&\w+ )?|[\"'], ?(?=[\"'])|\((?=[\"'])|\"?>| ){_VALUE}"
)
# In a diff, the new value stands under the old one.
_NEW_VALUE = rf"[\"']?,?\n\+[ -]*[\"']?(?:value|default)[\"']? ?[:=] ?{_VALUE}"
_CODE_NAME = r"[*&!@:-]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::)[A-Za-z_]\w*)*[:?!.]?"
_NO_PASSWORD = r"(?i)^pass\d?$|[a-z](?-i:pass)$|^(?:old)?(?-i:PWD)$|s[se]?es$|ts$"
_SECRET_KEY = r"(?i)(?:api|access|secret|private|signing|encryption|master|account).?key|.token|sessionid"
_PUBLIC_KEY = r"(?i)pub|cache|primary|foreign"

_TELLING = (*_PASSWORD_NAMES[3:], *_TOKEN_NAMES[:4], "login", "cookie", "dsn")
# The statement goes on over the next lines if this one is left open.
_STATEMENT = r"[^\n]{0,400}(?:(?<=[(\[{:=,|>\\-])(?:\n[^\n]{0,400}){1,3})?"
_WORD = r"(?<![\w.@$\\])(?!sha\d+-)[A-Za-z0-9][\w+/~!#%^*$-]{9,}+=*+(?![(\w.])"
_CHECKSUM = r"(?i)(?:sha\d+[:-]|h1:|md5\W{1,4}|index |commit |://[^\s?]*)$"


def introduced(lower: str) -> Iterator[Extent]:
    for start, rest in _INTRODUCED.items():
        yield from (match.span(1) for match in matches(start, rest, lower) if is_literal(match[1]))
    for end in matches("@tcp(", "", lower):  # Go writes the address of a database like this.
        if user := re.compile(r"\w:([^\s\"':]{4,})$").search(lower, max(0, end.start() - 256), end.start()):
            yield from [user.span(1)] * is_literal(user[1])


def assigned(text: str, lower: str) -> Iterator[Extent]:
    """These values are assigned to a telling name, in code, settings, options or the query of a URL."""
    for word in (*_PASSWORD_NAMES, *_TOKEN_NAMES):
        for match in matches(word, _ASSIGNED, lower):
            lead = re.split(r"[^\w.?&-]", text[max(0, match.start() - 60) : match.start()])[-1]
            name = lead + text[match.start() : match.start("sign")]
            newer = match["paired"] and re.compile(_NEW_VALUE).match(lower, match.end())
            for each in (match, newer) if newer else (match,):
                start, end = each.span("quoted" if each["quote"] else "bare")
                if not each["quote"] and has(name, "[?&]"):
                    end = start + len(re.split("[&#]", text[start:end])[0])
                value = text[start:end]
                if is_literal(value) and _is_text(name, match, value) and _is_secret(word, name, value):
                    yield start, end


def random_words_nearby(text: str, lower: str) -> Iterator[Extent]:
    """Whatever the syntax, a random word in a statement with a telling name is a secret."""
    for name in (*_TELLING, "value", "default"):
        for statement in matches(name, _STATEMENT, lower):
            if name == "key" and has(lower[max(0, statement.start() - 9) : statement.start()], _PUBLIC_KEY):
                continue
            for word in re.compile(_WORD).finditer(text, *statement.span()):
                if not is_random(word[0]) or has(text[max(0, word.start() - 80) : word.start()], _CHECKSUM):
                    continue
                # A hunk may begin below the name. Without one, a hash or an id is far likelier than a key.
                follows = word.start() - statement.start() < 14 and has(word[0], r"\d", "[A-Z]", "[a-z]")
                if (name in _TELLING or follows) and not _is_encoded_text(word[0]):
                    yield word.span()


def _is_text(name: str, match: re.Match[str], value: str) -> bool:
    """It tells whether the value is one, and not the next word of a sentence or the name of a variable."""
    sign, quote, lower = match["sign"], match["quote"], match.string
    if sign == " ":
        is_option = name.startswith("--") and bool(
            quote or not value.isalpha() or lower.startswith(" -", match.end())
        )
        declared = lower.endswith((f"env {name.lower()}", f"define {name.lower()}"), 0, match.start("sign"))
        return is_option or declared or (name.lower(), quote) == ("password", "'")
    if sign == "(":
        return has(name, r"(?:\b|\.)(?:set|with)_?(?i:pass|secret|token|api)")
    if sign.rstrip() in ('",', "',"):
        return not value.isupper() and (name.isupper() or has(value, r"\d", r"^(?!.*(?i:pass))"))
    if sign in (">", '">'):
        return lower.startswith("</", match.end())
    in_settings = name.isupper() and sign in ("=", ": ") and not lower.startswith((",", " ="), match.end())
    ends_field = sign == "=" and lower.endswith(";", 0, match.start())
    is_option = name.startswith("--") and sign == "="
    in_yaml = bool(match["paired"]) and "\n" in sign
    if quote or in_yaml or in_settings or ends_field or is_option or has(name, "[?&]"):
        return True
    if not re.fullmatch(_CODE_NAME, value):
        return True
    is_word = sign == ": " and value.isalpha() and value.islower() and len(value) > 7
    ends_line = lower[match.end() : match.end() + 1] in "\r\n"
    has_digits = has(value, r"^(?![a-z]+_)(?!(?:[iu]|u?int|float|bytes)\d+$).*\d")
    return not has(value, "(?i)pass|pwd|secret|token|key|[.:]") and ((is_word and ends_line) or has_digits)


def _is_secret(word: str, name: str, value: str) -> bool:
    if name.lower().endswith("tokens"):
        return False
    if word in _PASSWORD_NAMES and not has(name, _NO_PASSWORD):
        names_it = has(value, r"^[A-Z]+(?:_[A-Z]+)+$|(?i:^[a-z_.:-]*(?<![a-z])(?:pass|secret)[a-z_.:-]*$)")
        return not names_it and not (name.lower().endswith("pass") and value.isalpha() and not name.isupper())
    if has(name, _SECRET_KEY):
        is_unspoken = has(value, r"^(?:\d{12,}|[a-z]{16,}|[A-Z]{16,})$")
        return is_unspoken or is_token(value, 12 if has(value, "[_.:-]") else 8)
    if word == "token":
        return is_token(value, 12)
    is_public = has(name, rf"{_PUBLIC_KEY}|[a-z](?-i:key)s?$|keys$")
    return not is_public and has(value, "[A-Za-z0-9+/]{20}") and is_token(value, 20)


def _is_encoded_text(word: str) -> bool:
    """A command in base64 has to stay in sight."""
    with suppress(ValueError):
        return re.fullmatch(rb"[ -~\n]* [ -~\n]*", a2b_base64(word[:400], strict_mode=True)) is not None
    return False
