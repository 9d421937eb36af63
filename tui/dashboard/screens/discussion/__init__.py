"""The screen on which one discussion is watched, read, rescued and steered."""

from allheard.tui.dashboard.screens.discussion.screen import DiscussionScreen

__all__ = ["DiscussionScreen"]
