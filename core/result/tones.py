"""How good or bad a piece of the result is. Each interface has its own colours for that."""

from typing import Literal

ResultTone = Literal["good", "fair", "warn", "bad", "plain"]
TONES: dict[str, ResultTone] = {
    "support": "good",
    "conditions": "fair",
    "condition": "fair",
    "concern": "warn",
    "objection": "bad",
}
