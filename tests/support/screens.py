"""Reading the dashboard's screen in a test, and comparing it with a stored picture."""

import asyncio
from pathlib import Path

from pytest_textual_snapshot import SVGImageExtension, normalize_svg

_PATIENCE = 20


def shown(app):
    """The screen as plain text, with whatever lies on top of it."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until_true(pilot, condition, timeout=_PATIENCE):
    """Fails with the screen as it stands."""
    give_up = asyncio.get_running_loop().time() + timeout
    while not condition():
        assert pilot.app.is_running, "The dashboard has ended."
        assert asyncio.get_running_loop().time() < give_up, f"Waited in vain on:\n{shown(pilot.app)}"
        await asyncio.sleep(0.02)


async def until_shown(pilot, *texts, without=()):
    """Until all of `texts` are on the screen, and none of `without`."""

    def holds():
        screen = shown(pilot.app)
        return all(text in screen for text in texts) and not any(text in screen for text in without)

    await until_true(pilot, holds)


async def assert_snapshot(pilot, snapshot, name):
    """`snapshot` is the fixture. `pytest --snapshot-update` stores the pictures under __snapshots__."""
    for field in pilot.app.screen.query("Input, TextArea"):
        field.cursor_blink = False
    picture = None
    stored = None if snapshot.update_snapshots else _stored(snapshot, name)
    give_up = asyncio.get_running_loop().time() + _PATIENCE
    # Timers and polls bring a screen up to date, so a pause in its changes does not mean that it is done.
    while stored and normalize_svg(picture := _picture(pilot)) != stored:
        if asyncio.get_running_loop().time() > give_up:
            break
        await asyncio.sleep(0.05)
    while not stored and picture != (picture := _picture(pilot)):
        await pilot.pause(0.5)
    assert picture == snapshot(name=name, extension_class=SVGImageExtension), shown(pilot.app)


def _picture(pilot):
    return pilot.app.export_screenshot(title="allheard")


def _stored(snapshot, name):
    path = Path(SVGImageExtension.get_location(test_location=snapshot.test_location, index=name))
    return normalize_svg(path.read_text(encoding="utf-8")) if path.exists() else None
