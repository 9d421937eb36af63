"""Dialogs for any screen. Their texts are never read as markup, and Esc gives None."""

from allheard.tui.dashboard.dialogs.base import Confirm, Dialog
from allheard.tui.dashboard.dialogs.pick import Candidate, Pick
from allheard.tui.dashboard.dialogs.prompts import AskLine, AskText, Entered

__all__ = ["AskLine", "AskText", "Candidate", "Confirm", "Dialog", "Entered", "Pick"]
