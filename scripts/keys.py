"""Write docs/keys.md from the dashboard's bindings."""

from pathlib import Path

from allheard.tui.dashboard.keys import page_of_keys

INTRODUCTION = """\
# Keys

In the dashboard, `?` lists the keys of the screen that is open, and `ctrl+p` searches its commands. While you
type, `f1` stands in for `?`. `tab` goes to the next pane, and the mouse works too. A message takes the place
of the footer until the next key, and an error until `escape`.

## Your own keys and theme

Press `,` to edit the settings in `$EDITOR`. They are reloaded when it closes.

```toml
[dashboard]
theme = "light"                 # dark (the default), light, ansi, or one of Textual's
bell = false                    # no bell or terminal notification when a discussion ends or needs you

[dashboard.keys]
"app.new" = "N"                 # an id from the tables below, in quotes
"home.search" = "/,ctrl+f"      # several keys; write `comma` for that key
```

An unknown id or key, or one key for two actions of a pane, is refused with the nearest valid name. A theme
picked in the palette is remembered until the settings name another. `ansi` uses the terminal's own colours,
and `NO_COLOR` uses none.

The tables are made from the bindings: `python scripts/keys.py` writes this page.

"""

if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "keys.md").write_text(
        INTRODUCTION + page_of_keys(), encoding="utf-8"
    )
