"""Files as people save them."""

import shutil
import zipfile

import pytest

from allheard.core.errors import InputError
from allheard.core.evidence.extract import extract, format_of
from allheard.core.evidence.gather import read_submission, screen
from allheard.core.redact import Redactor
from allheard.core.settings.toml_file import TomlFile
from tests.support.paths import ROOT

DOCUMENTS = ROOT / "tests/data/documents"
READINGS = {
    "struck-price.html": ["~~100~~ 50 requests", "is ~~not~~ kept"],
    "icon-table.html": ["| Backups | No | Yes |", "| SSO | No | Yes |", "[x] Migrated", "[ ] Backed up"],
    "steps.html": ["2. Copy"],
    "spans.html": [
        "| P | Price | Price |",
        "| A |  | 4 |",
        "Cost 5 dollars 10^6 a_b*c link chart",
        "Name Bob b",
    ],
    "1252-called-latin1.html": ["coûte 5 €"],
    "sjis-no-meta.html": ["注文を削除します。"],
    "excel-1252.csv": ["Café Müller;5 €"],
    "sjis.txt": ["注文を削除します。"],
    "filled-form.pdf": ["Amount requested: [amount: 48000 EUR]"],
    "tables.pdf": ["120^3 million"],
    "two-columns.pdf": ["number 1\nis here. Sentence number 2"],
    "plan.docx": ["Limit 50 is ~~not~~ 10^6\n", "2. b_x*y", "| c00 | c00 | c02 |"],
    "sheets.xlsx": ["| 15% | 2026-01-02 |  |", "## Two"],
    "slides.pptx": ["## T2", "> a note"],
    "plot.ipynb": ["plot(x)\n\n[Output of cell 1]\n(A picture, which is not shown.)\n"],
}


def text_of(name):
    data = (DOCUMENTS / name).read_bytes()
    return extract(data, format_of(data, name))


def reviewed(project, name):
    return read_submission(name, base=project.root, redactor=Redactor())


@pytest.mark.parametrize("name", READINGS)
def test_a_document_is_read_as_a_person_reads_it(name):
    text = text_of(name)
    assert [words for words in READINGS[name] if words not in text] == []


def test_a_pdfs_cells_stay_under_their_headings():
    rows = [row for row in text_of("tables.pdf").split("\n")[1:] if row != "No rules:"]
    for heading, *cells in (rows[:4], rows[4:]):
        places = [cells[0].index("300"), cells[1].index("50"), cells[2].index("7")]
        wanted = [heading.index(year) for year in ("2025", "2024", "2023")]
        assert places == pytest.approx(wanted, abs=1)


def test_a_review_reads_what_a_source_reads_and_scanned_pages_are_named(project):
    for name in ("plan.docx", "steps.html", "cover-then-scan.pdf"):
        shutil.copy(DOCUMENTS / name, project.root)
        gathered = reviewed(project, name)
        assert project.gather(name)[0] == {name: gathered.documents[0].text}
    assert [(each.why, each.unread) for each in (*project.gathered.left_out, *gathered.left_out)] == [
        ("3 pages with no text, perhaps scanned: 2, 3 and 4", unread) for unread in (False, True)
    ]


def test_html_that_is_code_is_sent_as_written_and_a_shell_is_no_source(project):
    for name in ("template.html", "app-shell.html"):
        shutil.copy(DOCUMENTS / name, project.root)
    assert "eval(" in reviewed(project, "template.html").documents[0].text
    assert "may need JavaScript" in project.gather("app-shell.html")[1]["app-shell.html"]
    project.commit({})
    assert "eval(" in project.gather("*.html")[0]["template.html"]


def test_a_notebooks_picture_is_not_sent_in_a_diff(project):
    project.commit({"plot.ipynb": (DOCUMENTS / "plot.ipynb").read_bytes()})
    text = screen(project.git("show"), base=project.root, redactor=Redactor()).documents[0].text
    assert "plot(x)" in text and '"image/png": "…' in text


def test_what_is_not_read_is_named(project):
    with zipfile.ZipFile(project.root / "large.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(51 * 1024**2))
    assert "unpacks to more than 50 MB" in project.gather("large.docx")[1]["large.docx"]
    project.write({"shot.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"})
    with pytest.raises(InputError, match=r"shot.png is a .png file, which is not read. Save it as"):
        project.gather("shot.png")
    with pytest.raises(InputError, match=r"backslash.*single quotes"):
        TomlFile(DOCUMENTS / "windows-path.toml", 1000)
