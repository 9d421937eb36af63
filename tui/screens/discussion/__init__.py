"""The screen on which one discussion is watched, read, rescued and steered."""

from allheard.tui.screens.discussion.screen import DiscussionScreen

__all__ = ["DiscussionScreen"]
