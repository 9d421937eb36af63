import re

from tests.support.choosing import LINE, OPTIONS, script_a_choice
from tests.support.screens import shown, until_shown


async def test_the_grid_shows_who_chose_what_and_the_record_takes_a_number(
    engine, server, opened, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    script_a_choice(server)
    async with opened(engine, (await engine.ask("Which queue?", options=OPTIONS)).id) as pilot:
        await pilot.press("5")
        await until_shown(pilot, LINE, "Who chose what", "A | *B*", "◇ Redis")
        lines = shown(pilot.app).split("\n")
        head = next(line for line in lines if "A | *B*" in line)
        marks = [line.index("●") for line in lines if re.search(r"(architect|coder)\W+●", line)]
        assert marks == [head.rindex("Postgres"), head.rindex("Redis")]

        await pilot.press("w", "right", "right", "enter")
        await until_shown(pilot, "Wrote")
    assert [path.name for path in (tmp_path / "docs/adr").iterdir()] == ["0001-keep-jobs-in-postgres.md"]


async def test_a_narrow_screen_lists_the_choosers_and_the_decision_names_the_option(engine, server, opened):
    script_a_choice(server)
    name = (await engine.ask("Which queue?", options=[*OPTIONS, "Amazon SQS", "RabbitMQ"])).id
    async with opened(engine, name, size=(80, 24)) as pilot:
        await pilot.press("5")
        await until_shown(pilot, "Redis: coder, reviewer and security", "RabbitMQ: nobody", "6 Diff")
        assert re.search(r"architect +◇ Postgres", shown(pilot.app))
        await pilot.press("d", "enter")
        await until_shown(pilot, "You accept or reject Postgres", "Choose one")
        await pilot.press("right")
        await until_shown(pilot, "● accept", without=["Choose one"])
