"""Web pages and their archived copies, as providers: the prompt is the URL, and the answer its text."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import urlencode, urlsplit

import msgspec

from allheard.core.errors import InputError
from allheard.core.evidence import urls
from allheard.core.evidence.extract import Unreadable, extract, format_of, outcome, program
from allheard.core.evidence.urls import check_url
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import SNIFFED_BYTES, one_line

if TYPE_CHECKING:
    from aiohttp.abc import AbstractResolver

    from allheard.core.evidence.download import Download, Downloader


class WebProvider(Provider):
    def __init__(
        self,
        *,
        public_only: bool = False,
        is_public: Callable[[urls.Address], bool] = urls.is_public,
        resolver: "AbstractResolver | None" = None,
    ) -> None:
        self._public_only, self._is_public, self._resolver = public_only, is_public, resolver

    async def answer(self, request: Request, stream: Stream) -> None:
        from allheard.core.evidence.download import Downloader

        try:
            url = check_url(request.prompt)
        except InputError as error:
            raise FaultError(Fault("inaccessible", str(error))) from None
        downloader = Downloader(self._public_only, self._is_public, self._resolver)
        heading, page = await self._fetch(url, downloader)
        stream.write(heading + await _text_of(page, request.prompt, request.remedy == "second_method"))

    async def _fetch(self, url: str, downloader: "Downloader") -> "tuple[str, Download]":
        """What to say above the page's text, and the page."""
        return "", await downloader.get(url)


class _Snapshot(msgspec.Struct):
    url: str
    timestamp: str
    available: bool = True
    status: str = "200"


class _Availability(msgspec.Struct):
    archived_snapshots: dict[str, _Snapshot]


class ArchiveProvider(WebProvider):
    """It reads the latest copy that the Wayback availability API at `archive_url` knows."""

    def __init__(
        self,
        archive_url: str,
        *,
        is_public: Callable[[urls.Address], bool] = urls.is_public,
        resolver: "AbstractResolver | None" = None,
    ) -> None:
        super().__init__(is_public=is_public, resolver=resolver)
        self._archive_url = archive_url

    async def _fetch(self, url: str, downloader: "Downloader") -> "tuple[str, Download]":
        try:
            archive = check_url(self._archive_url)
        except InputError as error:
            raise FaultError(Fault("config", f"[evidence] archive_url: {error}")) from None
        own_archive = downloader.plainly_private(archive)
        if not own_archive and await downloader.seems_private(url):
            raise FaultError(Fault("inaccessible", "A private address is never told to a public archive."))
        reply = await downloader.get(f"{archive}{'&' if '?' in archive else '?'}{urlencode({'url': url})}")
        try:
            copy = msgspec.json.decode(reply.data, type=_Availability).archived_snapshots.get("closest")
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise FaultError(Fault("server_error", "The archive's reply is malformed.")) from None
        if not copy or not copy.available or copy.status.startswith(("4", "5")):
            raise FaultError(Fault("inaccessible", "The archive has no copy of the page."))
        # `id_` asks for the page as it was, without the archive's toolbar.
        address = copy.url.replace(f"/{copy.timestamp}/", f"/{copy.timestamp}id_/", 1)
        if archive.startswith("https:"):  # it names its copies with http
            address = re.sub("^http:", "https:", address)
        day = "-".join((copy.timestamp[:4], copy.timestamp[4:6], copy.timestamp[6:8]))
        return f"(An archived copy from {day}.)\n\n", await downloader.get(address, allow_private=own_archive)


async def _text_of(page: "Download", url: str, second_method: bool) -> str:
    from allheard.core import process
    from allheard.core.evidence.download import too_large

    form = format_of(page.data[:SNIFFED_BYTES], urlsplit(url).path, page.content_type)
    charset = one_line(page.charset or "", 40)
    try:
        if form == "text":
            return extract(page.data, form, second_method=second_method, charset=charset)
        code, output, _ = await process.run(
            program(form, second_method, charset),
            input=page.data,
            env=process.environment(["PYTHONPATH"]),
            limit=EVIDENCE_BYTES,
        )
        return outcome(code, output)
    except process.OutputTooLarge:
        raise too_large() from None
    except Unreadable as error:
        raise _unreadable(str(error)) from None


def _unreadable(reason: str) -> FaultError:
    return FaultError(Fault("unreadable", f"{reason[0].upper()}{reason[1:]}."))
