import allheard.core


def test_every_public_name_can_be_imported():
    assert all(getattr(allheard.core, name) for name in dir(allheard.core))


async def test_one_name_or_path_stands_for_a_list_of_it(engine, tmp_path):
    (tmp_path / "a.py").write_text("pass")
    for files in ("a.py", tmp_path / "a.py", [tmp_path / "a.py"]):
        discussion = await engine.ask("Is it sound?", files=files, folder=str(tmp_path))
        assert [source.name for source in discussion.sources.values()] == ["a.py"]
