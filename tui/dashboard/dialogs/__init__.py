"""Dialogs for any screen. Their texts are never read as markup, and Esc gives None."""

from allheard.tui.dashboard.dialogs.base import Dialog, YesOrNo
from allheard.tui.dashboard.dialogs.pick import Candidate, Pick
from allheard.tui.dashboard.dialogs.prompts import AskLine, AskText, Entered

__all__ = ["AskLine", "AskText", "Candidate", "Dialog", "Entered", "Pick", "YesOrNo"]
