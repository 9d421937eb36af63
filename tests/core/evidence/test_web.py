import asyncio
import gzip
import socket
import time
from email.utils import formatdate

import psutil
import pytest
from aiohttp.abc import AbstractResolver

from allheard.core.errors import InputError
from allheard.core.evidence import download
from allheard.core.evidence.urls import check_url, domain_of, is_public
from allheard.core.evidence.web import ArchiveProvider, WebProvider
from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.faults import FaultError
from tests.support.paths import ROOT
from tests.support.web_server import Page, WebServer, html_page, pdf_page, redirect


@pytest.fixture
def site():
    with WebServer() as server:
        yield server


@pytest.fixture
def intranet():
    with WebServer() as server:
        server.serve("/", Page(b"private words"))
        yield server


class Loopback(AbstractResolver):
    """Every name means this machine."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [
            {
                "hostname": host,
                "host": "127.0.0.1",
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


def only(server):
    """An address test for which this one server is the public internet."""
    return lambda address: address == server.server_address


async def fetch(url, provider=None, remedy="plain"):
    stream = Stream(time.monotonic)
    await (provider or WebProvider()).answer(Request("web", "", url, remedy), stream)
    return stream.text


async def fault_of(*arguments):
    with pytest.raises(FaultError) as raised:
        await fetch(*arguments)
    return raised.value.fault


async def test_pages_pdfs_and_text_are_read(site):
    site.serve("/page", html_page("Café"))
    assert await fetch(site.serve("/moved", redirect("page"))) == "A page\n\nCafé\n"
    mislabelled = Page(pdf_page("Paper").body, "application/octet-stream")
    assert await fetch(site.serve("/paper", mislabelled)) == "Paper"
    packed = Page(
        gzip.compress(b"caf\xe9\r\n"), "text/plain; charset=iso-8859-1", headers={"Content-Encoding": "gzip"}
    )
    assert await fetch(site.serve("/text", packed)) == "café\n"


async def test_the_second_method_is_used_when_asked_for(site):
    url = site.serve("/", html_page("Words", "second"))
    assert (await fault_of(url)).kind == "unreadable"
    assert await fetch(url, remedy="second_method") == "A page\n\nWords\n"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        *(
            (Page(b"Sorry", status=status), ("inaccessible", None, None))
            for status in (302, 401, 403, 404, 410)
        ),
        (Page(status=408), ("timeout", "E101", None)),
        (Page(status=429), ("rate_limit", "E103", None)),
        (Page(status=429, headers={"Retry-After": 7}), ("rate_limit", "E103", 7)),
        (Page(status=429, headers={"Retry-After": "soon"}), ("rate_limit", "E103", None)),
        (Page(status=503), ("server_error", None, None)),
        (Page(drop=True), ("network", None, None)),
        (Page(b"cut", headers={"Content-Length": 100}), ("network", None, None)),
        (Page(b"\x89PNG\0", "image/png"), ("unreadable", None, None)),
        (Page(b""), ("unreadable", None, None)),
        (Page(headers={"Content-Length": 10**9}), ("inaccessible", None, None)),
        (redirect("file:///notes.txt"), ("inaccessible", None, None)),
        (redirect("http://[broken"), ("inaccessible", None, None)),
    ],
)
async def test_each_failure_is_one_request_and_its_own_fault(site, page, expected):
    fault = await fault_of(site.serve("/", page))
    assert (fault.kind, fault.code, fault.wait) == expected
    assert site.hits("/") == 1


async def test_a_wait_can_be_told_as_a_date(site):
    told = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    assert 3500 < (await fault_of(site.serve("/", Page(status=429, headers=told)))).wait <= 3600


async def test_redirects_and_decompression_are_bounded(site, monkeypatch):
    assert "redirects more than" in (await fault_of(site.serve("/loop", redirect("/loop")))).detail
    monkeypatch.setattr(download, "EVIDENCE_BYTES", 100_000)
    bomb = Page(gzip.compress(b"a" * 1_000_000), headers={"Content-Encoding": "gzip"})
    assert "over the limit" in (await fault_of(site.serve("/bomb", bomb))).detail


async def test_cancelling_ends_a_parser_that_is_still_busy(site):
    def parsers():
        found = []
        for child in psutil.Process().children():
            try:
                found += [child] if "allheard.core.evidence.extract" in child.cmdline() else []
            except psutil.Error:
                continue
        return found

    task = asyncio.create_task(
        fetch(site.serve("/", Page(b"<div>" * 2_000_000, "text/html")), None, "second_method")
    )
    while not parsers() and not task.done():
        await asyncio.sleep(0.005)
    assert task.cancel()
    await asyncio.wait([task])
    assert not parsers()


async def test_a_public_url_is_not_followed_into_a_private_address(site, intranet):
    provider = WebProvider(is_public=only(site), resolver=Loopback())
    site.serve("/", Page(b"public words"))
    assert await fetch(site.url("/", "news.example"), provider) == "public words"
    refused = [
        site.serve("/by-address", redirect(intranet.url("/"))),
        site.serve("/by-local-name", redirect(intranet.url("/", "localhost"))),
        site.serve("/by-dns", redirect(intranet.url("/", "news.example"))),
        intranet.serve("/out-and-back", redirect(site.url("/by-address"))),
        intranet.url("/", "news.example"),
    ]
    for url in refused:
        fault = await fault_of(url, provider)
        assert fault.kind == "inaccessible" and "private address" in fault.detail
    assert intranet.hits("/") == 0


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "wiki", "wiki.internal"])
async def test_a_private_address_that_the_user_named_is_read_unless_public_only(intranet, host):
    url = intranet.url("/", host)
    assert (await fault_of(url, WebProvider(public_only=True, resolver=Loopback()))).kind == "inaccessible"
    assert intranet.hits("/") == 0
    assert await fetch(url, WebProvider(resolver=Loopback())) == "private words"


async def test_a_proxy_is_used_for_public_urls_and_does_not_lift_the_guard(site, intranet, monkeypatch):
    provider = WebProvider(is_public=only(site), resolver=Loopback())
    with WebServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url(""))
        public = site.url("/", "news.example")
        proxy.serve(public, Page(b"by proxy"), redirect(intranet.url("/", "wiki")))
        assert await fetch(public, provider) == "by proxy"
        for url in (public, intranet.url("/", "news.example")):
            assert "private address" in (await fault_of(url, provider)).detail
        assert await fetch(intranet.url("/"), provider) == "private words"
        assert proxy.requests == [public, public]


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "127.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_loopback_is_private_however_it_is_written(host):
    assert not is_public((host, 80))


async def test_an_archived_copy_says_that_it_is_one(site):
    archive = ArchiveProvider(site.archive_url)
    url = site.url("/gone?a=1&b=2")
    assert "no copy" in (await fault_of(url, archive)).detail
    site.archive(url, Page(b"As it was."))
    assert await fetch(url, archive) == "(An archived copy from 2024-01-08.)\n\nAs it was."
    assert site.hits("/gone") == 0
    assert (await fault_of(url, ArchiveProvider(site.serve("/odd", Page(b"<html>"))))).kind == "server_error"


async def test_a_public_archive_neither_hears_of_private_urls_nor_leads_to_them(site, intranet):
    archive = ArchiveProvider(site.archive_url, is_public=only(site), resolver=Loopback())
    for host in ("127.0.0.1", "wiki.company.example"):
        assert (await fault_of(intranet.url("/", host), archive)).kind == "inaccessible"
    assert site.requests == []
    reply = f'{{"archived_snapshots": {{"closest": {{"url": "{intranet.url("/")}", "timestamp": "2024"}}}}}}'
    site.serve("/wayback/available", Page(reply.encode()))
    assert "private address" in (await fault_of(site.url("/gone"), archive)).detail
    assert intranet.requests == []


@pytest.mark.parametrize(
    "url",
    [
        "example.com/hunter2",
        "file:///hunter2",
        "https://",
        "https://example.com:hunter2/",
        "https://a..example/",
        "https://example.com/\r\nHost: hunter2",
        "https://me:hunter2@example.com/",
        "https://example.com/?password=hunter2",
        "https://example.com/?access_token=hunter2hunter2hunter2",
        "https://example.com/?a=1&X-Amz-Signature=hunter2hunter2hunter2",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as raised:
        check_url(url)
    assert "hunter2" not in str(raised.value)


def test_a_url_loses_its_fragment_and_names_its_domain():
    assert check_url(" HTTPS://example.com/@me?key=ABC-123#top\n") == "HTTPS://example.com/@me?key=ABC-123"
    assert domain_of("https://Example.COM./a") == domain_of("http://example.com") == "example.com"
    assert domain_of("http://[::1]:8080/") == "[::1]:8080"


async def test_an_office_file_is_known_by_its_content(site):
    sheets = Page((ROOT / "tests/data/documents/sheets.xlsx").read_bytes(), "application/octet-stream")
    assert "| 15% | 2026-01-02 |" in await fetch(site.serve("/download", sheets))
