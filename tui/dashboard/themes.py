"""The dashboard's own themes, and which theme it opens in."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from allheard.core.errors import unknown
from allheard.core.surface import DashboardSettings, Draft, Engine

_PICKED = "dashboard-theme"


def _theme(name: str, colours: str, *, border: str, muted: str, cursor: str, resting_cursor: str) -> Theme:
    background, surface, panel, text, blue, cyan, violet, green, amber, red = colours.split()
    return Theme(
        name,
        dark=name == "dark",
        background=background,
        surface=surface,
        panel=panel,
        foreground=text,
        primary=blue,
        secondary=cyan,
        accent=violet,
        success=green,
        warning=amber,
        error=red,
        variables={
            "text-muted": muted,
            "foreground-muted": muted,
            "text-primary": blue,
            "text-secondary": cyan,
            "text-accent": violet,
            "text-success": green,
            "text-warning": amber,
            "text-error": red,
            "border": blue,
            "border-blurred": border,
            "block-cursor-background": cursor,
            "block-cursor-foreground": text,
            "block-cursor-text-style": "bold",
            "block-cursor-blurred-background": resting_cursor,
            "footer-background": background,
            "footer-key-foreground": blue,
            "footer-description-foreground": muted,
            "scrollbar": border,
            "scrollbar-background": background,
            "scrollbar-background-hover": background,
            "scrollbar-background-active": background,
        },
    )


DARK = _theme(
    "dark",
    "#14171e #1b1f29 #242a37 #d6dbe6 #7aaef7 #6cc8d5 #bb9df2 #86cc8b #e5b860 #f2828a",
    border="#3a4254",
    muted="#8a93a8",
    cursor="#283a5a",
    resting_cursor="#1f2430",
)
LIGHT = _theme(
    "light",
    "#fcfcfa #f1f2f1 #e5e8ec #22272f #1c5fc2 #0b7285 #7444c0 #1c7535 #8f5d00 #c22736",
    border="#c0c6cf",
    muted="#616a78",
    cursor="#d5e3f8",
    resting_cursor="#eef0f2",
)
# It works on any background, and marks the cursor without colour, so NO_COLOR uses it too.
ANSI = Theme(
    "ansi",
    ansi=True,
    background="ansi_default",
    surface="ansi_default",
    panel="ansi_default",
    boost="ansi_default",
    foreground="ansi_default",
    primary="ansi_blue",
    secondary="ansi_cyan",
    accent="ansi_magenta",
    success="ansi_green",
    warning="ansi_yellow",
    error="ansi_red",
    variables={
        "ansi-background": "ansi_default",
        "ansi-foreground": "ansi_default",
        "border": "ansi_blue",
        "border-blurred": "ansi_bright_black",
        "block-cursor-background": "ansi_default",
        "block-cursor-text-style": "reverse",
        "block-cursor-blurred-text-style": "bold",
        "footer-key-foreground": "ansi_blue",
        "scrollbar-background": "ansi_default",
    },
)
THEMES = (DARK, LIGHT, ANSI)


def line_grounds(theme: Theme) -> dict[str, str]:
    """Added and removed lines are tinted in any theme that knows its own background."""
    ground = Color.parse(theme.background or ("#121212" if theme.dark else "#efefef"))
    tints = {"added-line": "#2ea043", "removed-line": "#f85149"}
    return {
        name: "ansi_default" if theme.ansi else ground.blend(Color.parse(tint), 0.14).hex
        for name, tint in tints.items()
    }


def terminal_colours(theme: Theme) -> TerminalTheme:
    """Rich's "red" and "green" are made to match the theme's own."""
    dim, text = theme.variables["text-muted"], theme.foreground
    hues = (theme.error, theme.success, theme.warning, theme.primary, theme.accent, theme.secondary)
    background, foreground, *sixteen = (
        Color.parse(colour or "").rgb
        for colour in (theme.background, text, theme.panel, *hues, text, dim, *hues, text)
    )
    return TerminalTheme(background, foreground, sixteen[:8], sixteen[8:])


def configured_theme(settings: DashboardSettings) -> str:
    names = [*(theme.name for theme in THEMES), *BUILTIN_THEMES]
    if (name := (settings.theme or DARK.name).lower()) not in names:
        raise unknown("theme", name, names)
    return name


async def opening_theme(engine: Engine) -> str:
    """The one last picked in the palette holds, unless the settings have named another since."""
    configured = configured_theme(engine.settings.dashboard)
    picked, _, configured_then = (await engine.history.draft(_PICKED)).text.partition(" ")
    return picked if configured_then == configured else configured


async def remember_theme(engine: Engine, name: str) -> None:
    await engine.history.keep_draft(_PICKED, Draft(f"{name} {configured_theme(engine.settings.dashboard)}"))
