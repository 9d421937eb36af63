"""These are the options that review the same change again, as it is now."""

from typing import Any

from allheard.core.discussion.setup import Setup


def options_again(setup: Setup) -> dict[str, Any]:
    """What was excluded stays so. The diff keeps its old end, so a fix joins what it fixes."""
    options: dict[str, Any] = {**setup.read_with, "strict": setup.strict, "about": setup.about}
    if (change := setup.change) and not options.get("staged"):
        # With three dots git finds the old end again, which a rebase moves.
        start, dots, _ = str(options.get("diff", "")).partition("...")
        if not dots or start.startswith(("HEAD", "@")) or start == change.branch or not start:
            start, dots = change.base[:12], ".."
        options["diff"] = f"{start}{dots}{change.branch or 'HEAD'}" if change.head else start
    return {name: value for name, value in options.items() if value or value is False}
