from dataclasses import fields

import allheard.core
from allheard.core import Brief
from allheard.core.engine.start.brief import Options


def test_every_public_name_can_be_imported():
    assert all(getattr(allheard.core, name) for name in dir(allheard.core))


def test_the_keywords_are_the_fields_of_a_brief():
    typed = {field.name: field.type for field in fields(Brief) if field.name not in ("text", "mode")}
    assert Options.__annotations__ == typed


async def test_one_name_or_path_stands_for_a_list_of_it(engine, tmp_path):
    (tmp_path / "a.py").write_text("pass")
    for files in ("a.py", tmp_path / "a.py", [tmp_path / "a.py"]):
        discussion = await engine.ask("Is it sound?", files=files, folder=str(tmp_path))
        assert [source.name for source in discussion.sources.values()] == ["a.py"]
