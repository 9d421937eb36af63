import pytest

from allheard.core.evidence.extract import Unreadable, extract
from tests.support.web_server import make_html, make_pdf

both_methods = pytest.mark.parametrize("second", [False, True])


@both_methods
def test_a_page_keeps_its_lines_cells_and_code(second):
    page = """<h1>Re<b>sults</b></h1><!-- draft --><p>10<sup>6</sup> jobs
      &amp; more<br>a day</p><ul><li><p>fast</p></li><li>safe</li></ul>
    <table><tr><th>year</th><th>jobs</th></tr><tr><td>20</td><td>24</td></tr></table>
    <pre>if a:\n    <i>b</i>()</pre><script>hidden()</script>"""
    assert extract(page.encode(), "html", second_method=second) == (
        "# Results\n\n10^6 jobs & more  \na day\n\n- fast\n- safe\n\n"
        "| year | jobs |\n| --- | --- |\n| 20 | 24 |\n\n```\nif a:\n    b()\n```\n"
    )


@both_methods
@pytest.mark.parametrize(
    ("data", "charset"),
    [
        ("<p>Café</p>".encode("utf-8-sig"), None),
        ("<p>Café</p>".encode("utf-8-sig"), "utf-8"),
        ("<p>Café</p>".encode("utf-16"), None),
        ("<p>Café</p>".encode("latin-1"), "iso-8859-1"),
        ('<meta charset="windows-1252"><p>Café</p>'.encode("cp1252"), None),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(data, charset, second):
    assert extract(data, "html", second_method=second, charset=charset) == "Café\n"


def test_deep_nesting_is_read():
    assert extract(b"<div>" * 3000 + b"deep", "html") == "deep\n"


@pytest.mark.parametrize(("make", "form"), [(make_html, "html"), (make_pdf, "pdf")])
def test_what_the_first_method_misses_the_second_reads(make, form):
    with pytest.raises(Unreadable):
        extract(make("Words", "second"), form)
    assert "Words" in extract(make("Words", "second"), form, second_method=True)


@both_methods
def test_a_page_that_only_asks_for_javascript_is_no_source(second):
    page = b"<title>App</title><noscript>You need to enable JavaScript to run this app.</noscript><div></div>"
    with pytest.raises(Unreadable, match="may need JavaScript"):
        extract(page, "html", second_method=second)
