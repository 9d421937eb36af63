"""A scripted web site with an archive on the loopback interface, and makers of real HTML and PDF files.

with WebServer() as site:
    url = site.serve("/paper", Page(status=429), pdf_page("Queues are fast."))  # the last page repeats
    site.archive(site.serve("/gone", Page(status=404)), html_page("As it was."))  # see `archive_url`
"""

import html
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

ARCHIVED_AT = "20240108235230"
_AVAILABILITY = "/wayback/available"


@dataclass
class Page:
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False
    """Say nothing until the server stops."""
    drop: bool = False
    """Close the connection without a word."""


def redirect(location):
    return Page(status=302, headers={"Location": location})


def html_page(text, readable="both"):
    return Page(make_html(text, readable), "text/html")


def pdf_page(text, readable="both"):
    return Page(make_pdf(text, readable), "application/pdf")


def make_html(text, readable="both"):
    """`readable` is by "both" methods, by the "second" alone, or by "neither"."""
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())
    body = {
        "both": paragraphs,
        "second": f'<script src="app.js"/>{paragraphs}',  # to a browser, this script never ends
        "neither": '<div id="app"></div><script src="app.js"></script>',
    }[readable]
    head = '<meta charset="utf-8"><title>A page</title><style>p { margin: 0 }</style><script>track()</script>'
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode()


def make_pdf(text, readable="both"):
    """Form feeds part the pages. "second" has lost its header, and "neither" is a drawing."""
    pages = text.split("\f")
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        lines = " ".join(f"<{line.encode('cp1252').hex()}> Tj T*" for line in page.splitlines())
        content = (
            "72 72 200 200 re f" if readable == "neither" else f"BT /F1 11 Tf 14 TL 72 720 Td {lines} ET"
        )
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
            f"/Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    file = "\n" if readable == "second" else "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\n"
    return f"{file}{table}{trailer}startxref\n{len(file)}\n%%EOF\n".encode()


class WebServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        """The path and query of each request."""
        self.archive_url = self.url(_AVAILABILITY)
        self.stopping = threading.Event()
        self._scripts = {}
        self._copies = {}
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def url(self, path, host="127.0.0.1"):
        return f"http://{host}:{self.server_port}{path}"

    def serve(self, path, *pages):
        """Answer requests for `path` with each page in turn. Returns its URL. Other paths are 404."""
        self._scripts[path] = list(pages)
        return self.url(path)

    def archive(self, url, page):
        """Keep a copy of `url`, as the Wayback Machine does."""
        self._copies[url] = self.url(f"/web/{ARCHIVED_AT}/{url}")
        self.serve(f"/web/{ARCHIVED_AT}id_/{url}", page)

    def hits(self, path):
        return sum(request.partition("?")[0] == path for request in self.requests)

    def page_for(self, target):
        path, _, query = target.partition("?")
        with self._lock:
            self.requests.append(target)
            if script := self._scripts.get(target) or self._scripts.get(path):
                return script.pop(0) if len(script) > 1 else script[0]
        if path != _AVAILABILITY:
            return Page(status=404)
        url = parse_qs(query)["url"][0]
        closest = {"status": "200", "available": True, "url": self._copies.get(url), "timestamp": ARCHIVED_AT}
        reply = {"url": url, "archived_snapshots": {"closest": closest} if url in self._copies else {}}
        return Page(json.dumps(reply).encode(), "application/json")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.page_for(self.path)
        if page.hang:
            self.server.stopping.wait()
        if page.hang or page.drop:
            return
        headers = {"Content-Type": page.content_type, "Content-Length": len(page.body), **page.headers}
        with suppress(ConnectionError):
            self.send_response(page.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(page.body)

    def log_message(self, *_):
        pass
