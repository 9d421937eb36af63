"""Reading the dashboard's screen in a test, and comparing it with a stored picture."""

import asyncio

from pytest_textual_snapshot import SVGImageExtension


def shown(app):
    """The screen as plain text, with whatever lies on top of it."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until_true(pilot, condition, timeout=20):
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
    picture, footers = None, pilot.app.screen.query("Footer")
    while picture != (picture := pilot.app.export_screenshot(title="allheard")):
        await pilot.pause(0.05)
        # A footer fills in a few frames after its screen.
        await until_true(pilot, lambda: all(_is_filled(footer) for footer in footers))
    assert picture == snapshot(name=name, extension_class=SVGImageExtension), shown(pilot.app)


def _is_filled(footer):
    return not footer.region or (footer.children and footer.children[0].region)
