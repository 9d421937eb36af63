"""Every screen of the dashboard derives from this one."""

from dataclasses import replace
from typing import TypeVar

from textual.await_complete import AwaitComplete
from textual.binding import ActiveBinding, Binding
from textual.dom import DOMNode
from textual.screen import Screen

Closing = TypeVar("Closing")


class BaseScreen(Screen[Closing]):
    def applies(self, binding: Binding) -> bool:
        """The help and the palette leave out a key that could never act here."""
        return True

    def footer_word(self, binding: Binding, owner: DOMNode) -> str:
        """The footer offers a key under this word, if there is one. The others act too, or say why not."""
        return binding.description

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        offered = super().active_bindings
        for key, active in offered.items():
            if active.binding.show:
                word = self.footer_word(active.binding, active.node)
                offered[key] = active._replace(
                    binding=replace(active.binding, description=word, show=bool(word))
                )
        return offered

    def dismiss(self, result: Closing | None = None) -> AwaitComplete:
        """Only the screen on top closes. Textual's own would close whichever is, on a second click too."""
        return super().dismiss(result) if self.is_active else AwaitComplete()
