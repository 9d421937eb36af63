"""From text of any length to lines on the screen, with work only for what is in view."""
