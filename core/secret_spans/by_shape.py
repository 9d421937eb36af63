"""These secrets are known by their own form: a vendor's prefix, a place in a URL, or a private key."""

import re
from collections.abc import Iterator

from allheard.core.secret_spans.words import Extent, has, is_literal, is_token, matches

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


def vendors_keys(text: str) -> Iterator[Extent]:
    for start, rest in _KEY_SHAPES.items():
        word = re.escape(start)
        for match in matches(start, rf"(?:(?<![\w-]{word})|(?<=\\n{word})|(?<=^-{word})){rest}", text):
            # Names such as `sk-fading-circle-wrapper` have a key's prefix, but are words.
            if has(match[0], "[A-Z]", "[a-z]", "[0-9]") or has(match[0], "[A-Za-z0-9]{16}"):
                yield match.span()


def in_urls(text: str) -> Iterator[Extent]:
    for match in re.finditer(_URL_USER, text) if "@" in text else ():
        user, password = match.groups()
        if password and re.match(r"(?:\d{1,5}|\$?\{?\w+\}|\$\w+)[/?#]", password):
            is_web = text.endswith(("http", "https", "ws", "wss", "docker", "oci"), 0, match.start())
            if is_web or "." in user or user == "localhost":
                continue  # It is a port, and the @ belongs to the path.
        if password and is_literal(password):
            yield match.span(2)
        if is_literal(user) and is_token(user, 20 if password else 10):
            yield match.span(1)


def private_keys(text: str) -> Iterator[list[Extent]]:
    """Only what looks like a key's own lines goes, so that commands between its edges stay in sight."""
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
