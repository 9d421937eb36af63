"""Dialogs for any screen. Their texts are never read as markup, and Esc gives None."""

from allheard.tui.dashboard.screens.dialogs.base import Confirm, Dialog
from allheard.tui.dashboard.screens.dialogs.pick import Pick, Row
from allheard.tui.dashboard.screens.dialogs.prompts import AskLine, AskText, Reply

__all__ = ["AskLine", "AskText", "Confirm", "Dialog", "Pick", "Reply", "Row"]
