"""The sizes past which input is refused."""

from allheard.core.errors import InputError

MB = 1024 * 1024

QUESTION_BYTES = 1 * MB
ANSWER_BYTES = 2 * MB
EVIDENCE_BYTES = 50 * MB
TRANSCRIPT_BYTES = 50 * MB
SETTINGS_BYTES = 1 * MB
PANEL_SEATS = 32
ROUNDS = 10
MOST_OPTIONS = 20
OPTION_LENGTH = 200
AGENDA_ITEMS = 100_000


def too_large(what: str, limit: int, advice: str) -> InputError:
    return InputError(f"{what} is over the limit of {limit // MB} MB. {advice}")
