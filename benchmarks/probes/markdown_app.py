"""Eight streams into Textual's `MarkdownStream`: `URL SHOWN`. Those past SHOWN are only read."""

import json
import sys

import aiohttp
from textual.app import App
from textual.containers import Grid, VerticalScroll
from textual.widgets import Markdown

from benchmarks.job import STREAMS, question, voters


class Streams(App):
    CSS = "Grid { grid-size: 2; }"

    def __init__(self, url, shown):
        super().__init__()
        self._url, self._panes = url, [Markdown() for _ in range(shown)]

    def compose(self):
        yield Grid(*map(VerticalScroll, self._panes))

    def on_mount(self):
        for pane in self.query(VerticalScroll):
            pane.anchor()
        panes = iter(self._panes)
        for model in voters(STREAMS):
            self.run_worker(self._stream(model, next(panes, None)))

    async def _stream(self, model, pane):
        stream = Markdown.get_stream(pane) if pane else None
        body = {"model": model, "messages": [{"role": "user", "content": question(1)}], "stream": True}
        async with aiohttp.request("POST", f"{self._url}/chat/completions", json=body) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    text = json.loads(line[6:])["choices"][0]["delta"].get("content", "")
                    if stream:
                        await stream.write(text)
        if stream:
            await stream.stop()


def main():
    Streams(sys.argv[1], int(sys.argv[2])).run()
