"""`python -m allheard.tui` is the `allheard` command."""

from allheard.tui.cli import main

main()
