"""Finding the claims that a checker quoted in an answer, and marking them."""

import re

from allheard.core.discussion.replies.citations import cited_sources

UNSUPPORTED_MARK = "[no source supports this]"
_SENTENCE_END = re.compile(r"[.!?](?:\s+(?![\s\[])|$)|\n")
_WORDS_COMPARED = 60


def unsourced(text: str, claims: tuple[str, ...]) -> tuple[str, ...]:
    """The claims that still stand in the text, in a sentence with no citation."""

    def stands_bare(claim: str) -> bool:
        found = _find(text, claim)
        if found is None:
            return False
        end = _SENTENCE_END.search(text, found.end())
        return not cited_sources(text[found.start() : end.end() if end else len(text)])

    return tuple(filter(stands_bare, claims))


def mark_claims(text: str, claims: tuple[str, ...]) -> str:
    """Mark each claim where it stands. One that the checker did not quote exactly is named on top."""
    for claim in claims:
        found = _find(text, claim)
        if found is None:
            text = f"{claim} {UNSUPPORTED_MARK}\n\n{text}"
        elif not text.startswith(f" {UNSUPPORTED_MARK}", found.end()):
            text = f"{text[: found.end()]} {UNSUPPORTED_MARK}{text[found.end() :]}"
    return text


def _find(text: str, claim: str) -> re.Match[str] | None:
    words = re.findall(r"\w+", claim)[:_WORDS_COMPARED]
    return re.search(r"\W{1,40}".join(words) + "%?", text, re.IGNORECASE) if words else None
