"""Sections in an output file, beside the user's own text."""

import os
import subprocess
import sys
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allheard.core.agenda import file as agenda_file
from allheard.core.agenda.file import FileConflict, write_sections
from allheard.core.agenda.sections import layout_of, section_name, spool_section
from allheard.core.home import Home
from tests.support.paths import ROOT


def write(path, **reports):
    with tempfile.TemporaryFile() as spool:
        sections = [spool_section(spool, name, report) for name, report in reports.items()]
        ranks = {name: rank for rank, name in enumerate(sorted({*"abcd", *reports}))}
        return write_sections(Home.locate(), path, sections, spool, ranks)


def names_in(path):
    with path.open("rb") as file:
        return [each.name for each in layout_of(file).sections if each.untouched]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.md"


def test_sections_take_the_agendas_order_and_are_replaced_in_place(path):
    write(path, c="Third.")
    write(path, d="Fourth.", a="First.")
    write(path, b="Second.", c="Third, revised.")

    assert names_in(path) == [*"abcd"]
    words = [line for line in path.read_text().splitlines() if line and not line.startswith("<!--")]
    assert words == ["First.", "Second.", "Third, revised.", "Fourth."]
    assert os.listdir(path.parent) == [path.name]


def test_an_unchanged_report_leaves_the_file_alone(path):
    write(path, a="First.")
    before = path.stat().st_ino
    write(path, a="First.")
    assert path.stat().st_ino == before


@pytest.mark.parametrize("own", [b"# Mine\n", b"no line end", b"\xef\xbb\xbfBOM\r\n", b"Gr\xfc\xdfe\n"])
def test_the_users_text_stays_byte_for_byte(path, own):
    path.write_bytes(own)
    write(path, a="First.", b="Second.")
    path.write_bytes(path.read_bytes() + own)
    write(path, a="First, revised.", c="Third.")

    data = path.read_bytes()
    assert data.startswith(own) and data.count(own) == 2
    assert names_in(path) == [*"abc"]
    assert data.count(b"\r\n") in (0, data.count(b"\n"))


def test_an_editors_bom_line_ends_and_trimming_are_no_edit(path):
    write(path, a="First.  \nMore.")
    path.write_bytes(
        b"\xef\xbb\xbf" + path.read_bytes().replace(b"  \n", b"\n").replace(b"\n", b"\r\n").rstrip()
    )

    assert write(path, a="Revised.", b="Second.").beside_edited == []
    assert names_in(path) == ["a", "b"]
    assert path.read_bytes().startswith(b"\xef\xbb\xbf<!--") and b"First." not in path.read_bytes()


@pytest.mark.parametrize(
    "edit",
    [("First.", "First, in my words."), ("<!-- allheard begin a", "Mine"), ("<!-- allheard end a", "Mine")],
)
def test_an_edited_section_is_neither_overwritten_nor_doubled(path, edit):
    write(path, a="First.", b="Second.")
    path.write_text(edited := path.read_text().replace(*edit))

    write(path, a="First.")
    assert path.read_text() == edited

    assert write(path, a="Revised.").beside_edited == ["a"]
    assert write(path, a="Revised again.").beside_edited == []
    assert path.read_text().startswith(edited)
    assert path.read_text().count("Revised") == 1


@settings(max_examples=40)
@given(st.data())
def test_a_report_cannot_forge_or_end_a_section(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("forged") / "out.md"
    write(path, a="First.", b="Second.")
    markers = [line for line in path.read_text().splitlines() if line.startswith("<!--")]
    hidden = [marker.replace("allheard", "all\x00heard") for marker in markers]
    pieces = st.sampled_from([*markers, *hidden, "\n", "\n", "\r", "\ufeff", "\x1b[0m", "\ud800", "```", " "])

    write(path, a="".join(data.draw(st.lists(pieces, max_size=12))))
    assert names_in(path) == ["a", "b"]
    write(path, a="Revised.", b="Second, revised.")
    assert path.read_text().count("allheard") == 4


def test_any_id_makes_a_name_that_stays_inside_its_comment(path):
    name = section_name("../my agenda.toml", "a --> b ---ü")
    write(path, **{name: "Text."})
    assert names_in(path) == [name] and "--" not in name


def test_permissions_are_kept(path):
    path.touch(0o640)
    write(path, a="First.")
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_save_from_an_editor_during_the_write_wins(path, monkeypatch):
    path.write_text("Mine.\n")
    monkeypatch.setattr(agenda_file.os, "fsync", lambda _: path.write_text("Mine, just saved.\n"))
    with pytest.raises(FileConflict):
        write(path, a="First.")
    assert (path.read_text(), os.listdir(path.parent)) == ("Mine, just saved.\n", [path.name])


def test_processes_that_share_a_file_lose_and_double_nothing(path):
    script = f"""if True:
        import pathlib, sys
        from {__name__} import write
        print(flush=True), input()
        for number in range(25):
            write(pathlib.Path({str(path)!r}), **{{f"{{sys.argv[1]}}{{number}}": "Text."}})
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, name], cwd=ROOT, **pipes) for name in "xy"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate(timeout=60)
    assert sorted(names_in(path)) == sorted(f"{name}{number}" for name in "xy" for number in range(25))
