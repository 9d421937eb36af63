"""Every format that the store has had still opens. tests/support/store_sample.py makes the samples."""

import gzip
import json

import pytest

from allheard.core import commands
from allheard.core.store.migrations import MIGRATIONS
from tests.support.store_sample import SAMPLES, facts
from tests.support.stores import everything


def shaped_like(expected, found):
    """`found` without the fields that later releases have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: shaped_like(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [*map(shaped_like, expected, found)]
    return found


@pytest.mark.parametrize("place", ["allheard.db", "backups/allheard-000001.db"])
@pytest.mark.parametrize("number", range(1, len(MIGRATIONS) + 1))
async def test_a_frozen_store_opens_whole(home, experts, number, place):
    (home / "backups").mkdir()
    (home / place).write_bytes(gzip.decompress((SAMPLES / f"format-{number}.db.gz").read_bytes()))
    expected = json.loads((SAMPLES / f"format-{number}.json").read_text())

    async with experts.connect() as engine:
        await engine._store.examine()
        history = engine.history
        assert shaped_like(expected, facts(await everything(engine))) == expected
        assert [each["id"] for each in await history.as_json(list(expected))] == list(expected)
        assert [each.id for each in await history.summaries(search="postgres 数据")] == [
            await history.with_key("sample:1")
        ]
        (failed,) = await history.inbox()
        if place == "allheard.db":
            assert (await history.draft(failed.id), engine.notices) == (("Half a thought", "CONCERN"), [])
        (interrupted,) = (name for name in expected if expected[name]["state"] == "interrupted")
        await engine.send(interrupted, commands.Resume())
        assert (await engine.wait(interrupted)).state == "finished"
    assert experts.calls == ["two"]
