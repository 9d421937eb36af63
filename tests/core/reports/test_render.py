"""Reports of real discussions, read back with a Markdown and an HTML parser."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from allheard.core import InputError, as_json, commands
from allheard.core.reports.render import document as d
from allheard.core.reports.render import render
from allheard.core.reports.render.as_markdown import as_markdown
from tests.support.model_server import Raw, case, vote

SECTIONS = [
    "Final Proposal",
    "Expert Positions",
    "Conditions & Concerns",
    "Who Was Heard",
    "Open Questions",
    "Limitations",
]
APPENDIX = ["Expert Recovery Status", "Error Log", "Transcript"]
HOSTILE = (
    "x | y\n# Forged\nForged\n======\nForged\n---\n- > ## Forged\n<script>alert(1)</script><!-- \x1b[2J\x07\n"
    "![a](http://img.test/a.png) ![b] <img src=http://img.test/c> [c](javascript:x) &#27; @team\n\n"
    "[b]: http://img.test/b.png\n\n| a | b |\n|---|---|\n| `x | <img src=x>` |\n\n"
)
PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "> ",
        "- ",
        "1. ",
        "# ",
        "#",
        "=",
        "---",
        "-",
        "|",
        "|-|-|",
        "x",
    ),
    *("`", "``", "```", "~~~", "\\", "*", "**", "!", "[", "]", "(", ")", ":", "[a]", "<b>", "<", "@a", "\r"),
    *("![a](x)", "[a]: x", "http://a.test/", "<!--", "&"),
]
_GITHUB = MarkdownIt("gfm-like", {"linkify": False})


def page(report, format):
    return BeautifulSoup(report if format == "html" else _GITHUB.render(report), "html.parser")


def headings(soup, tag="h2"):
    return [each.get_text() for each in soup.find_all(tag)]


def section(markdown, title):
    return markdown.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


async def test_a_report_tells_the_whole_result_in_order(contested):
    report = render(contested, "md")
    top = report.partition("\n## ")[0]

    assert headings(page(report, "md")) == [*SECTIONS, "Sources"]
    in_order = [
        "No consensus: 1 of 4 support, needs 4; heard 3 of 4.",
        "Rejected by the user: Not before the load test.",
        "Not heard: security",
        "Recommendation (not approved)",
        "> Move the queue to Postgres, using `SKIP LOCKED`, and keep Redis for a week [S1].",
        "Round 2: Keeps Redis for a week as a way back.",
        "**Objection** from reviewer in round 2: Vacuum will not keep up",
        "architect (lead, architect/architect)",
        "1,080 tokens in",
    ]
    assert sorted(in_order, key=top.index) == in_order
    assert "| concern (stand-in work/spare) |" in report
    assert "| not heard (usage limit) |" in report
    assert "This side cites S2" in section(report, "Expert Positions")
    assert section(report, "Conditions & Concerns").lower().count("there is no way back") == 1
    assert f"`allheard retry {contested.id}.2.security --with" in section(report, "Open Questions")
    assert re.findall(r"E\d{3}", section(report, "Limitations")) == ["E303", "E204", "E403"]
    assert "| S1 | load.txt | architect, coder |" in report

    full = render(contested, "md", full=True)
    assert headings(page(full, "md")) == headings(page(render(contested, "html", full=True), "html"))
    assert headings(page(full, "md"))[-3:] == APPENDIX
    log = section(full, "Error Log")
    assert re.search(r"\*\*\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] E303: Out of rounds\*\*\n- ", log)
    assert "- Retry: 1/3 (fixed)\n- Resolution: Recovered: immediate retry." in log
    assert "**Recovered (3 of 4)**" in full
    assert json.loads(render(contested, "json"))["rounds"] == as_json(contested)["rounds"]
    with pytest.raises(InputError, match="Unknown format 'pdf'"):
        render(contested, "pdf")


async def test_hand_votes_skips_and_earlier_verdicts_stay_on_record(engine, server):
    server.script("security", case("openai-insufficient-quota"))
    server.script("coder", case("openai-insufficient-quota"))
    name = (await engine.ask("Move it?")).id
    for command in (
        commands.Skip("1.coder", "On leave"),
        commands.AnswerByHand("1.security", "Fine.", "SUPPORT"),
    ):
        await engine.send(name, command)
        discussion = await engine.wait(name)

    for format in ("md", "html", "adr"):
        text = page(render(discussion, format), format).get_text()
        assert "answered by hand" in text and "skipped: On leave" in text
        assert format == "adr" or "heard 1 of 3" in text.partition("Earlier verdicts")[2]


async def test_scores_and_grades_are_shown_as_a_models_judgement(engine, server, tmp_path):
    replies = {"SCOPE:": "SCOPE: OK\nBRIEF: COMPLETE", "Grade each": "S1: B - Official.", "NONE": "NONE"}
    replies |= {"SCORE:": "SCORE: 9", "You lead": "Move it [S1].\n\n[POSITION: PROPOSAL]"}
    for name in ("architect", "reviewer"):
        server.script(name, lambda call: next((v for k, v in replies.items() if k in call.prompt), vote()))
    (tmp_path / "load.txt").write_text("Ten jobs a second.")

    report = render(await engine.ask("Move it?", type="research", files=["load.txt"], folder=tmp_path), "md")

    assert "9 of 10, a model's judgement" in report
    assert (
        "Grade (a model's judgement) |\n| --- | --- | --- | --- |\n| S1 | load.txt | architect | B: Official."
        in report
    )


async def test_a_review_does_not_repeat_the_text(engine):
    discussion = await engine.review("".join(f"Line {number} of the plan.\n" for number in range(500)))
    for format in ("md", "html", "adr"):
        report = render(discussion, format, full=True)
        assert "500 lines" in report
        assert "Line 20 " not in report


async def test_no_text_can_break_or_forge_a_report(engine, server):
    server.script("architect", f"{HOSTILE}```\n## Forged")
    server.script("coder", vote("SUPPORT_WITH_CONDITIONS", HOSTILE.replace("\n", " "), HOSTILE))
    server.script("security", Raw(401, {"error": {"message": HOSTILE + "```"}}))
    name = (await engine.ask(f"<b>Move</b> `it`? #\n{HOSTILE}~~~")).id
    for command in (commands.AddNote(HOSTILE), commands.Decide("accept", HOSTILE)):
        await engine.send(name, command)
    discussion = await engine.load(name)

    for format in ("md", "html", "adr"):
        report = render(discussion, format, full=True)
        soup = page(report, format)
        assert not re.search("[\x00-\x08\x0b-\x1f]", report + soup.get_text())
        assert not soup.select("img, script, a, b, link, [src]")
        assert headings(soup, "h1") == ["<b>Move</b> it?" if format == "adr" else "<b>Move</b> `it`? #"]
        assert not any("Forged" in words for words in headings(soup, re.compile(r"h\d")))
        assert headings(soup)[-3:] == APPENDIX
        assert "<script>alert(1)</script>" in soup.get_text()
    assert "default-src 'none'" in render(discussion, "html")
    assert not re.search(r"url\(|@import", render(discussion, "html"))
    assert not re.search(r"[^`]@team", render(discussion, "md"))
    assert "\x1b" not in render(discussion, "json")


def check_is_contained(text):
    blocks = [
        d.Quote(text),
        d.Paragraph(text),
        d.Bullets([(text, " ", d.Code(text), ": ", d.Prose(text)), d.Prose(text)]),
        d.Table(["a", "b"], [[text, "last"]]),
        d.Facts([("name", d.Prose(text))], text),
        d.Verbatim(text),
        d.Chapter("End", [d.Aside(text), d.Card((d.Code(text), ": ", d.Prose(text)), "bad", [])]),
    ]
    found = {}
    tokens = _GITHUB.parse(as_markdown(d.ReportDocument(text, blocks)), found)
    kinds = [each.type for token in tokens for each in (token, *(token.children or ()))]

    assert not {"html_block", "html_inline", "image", "link_open"} & set(kinds)
    assert not found.get("references")
    assert [(token.tag, token.level) for token in tokens if token.type == "heading_open"] == [
        ("h1", 0),
        ("h2", 0),
    ]
    assert sum(token.content == "last" for token in tokens) == 1


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_mix_of_markup_stays_inside_its_place(text):
    check_is_contained(text)


def test_code_that_a_linked_address_would_swallow_is_not_trusted_to_be_code():
    assert "<b>" not in as_markdown(d.ReportDocument("", [d.Quote("http://a.test/\u00a0`<b>`")]))
