"""Putting the figures into docs/performance.md, each suite's between its own markers."""

import os
import platform
import re
import sqlite3
from contextlib import suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.rig.environments import ROOT, pinned
from benchmarks.rig.figures import TARGET_HEADER, Table

PAGE = ROOT / "docs" / "performance.md"
_OURS = ("allheard", "aiohttp", "msgspec", "aiosqlite", "textual")
_PEERS = ("langgraph", "langchain-openai", "autogen-agentchat", "pydantic-ai-slim", "openai")


def machine():
    processor = platform.processor() or platform.machine()
    with suppress(OSError, TypeError):
        processor = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())[1]
    memory = psutil.virtual_memory().total / (1 << 30)
    rows = [
        ("hardware", f"{processor}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}"),
        ("Python", f"{platform.python_version()}, with SQLite {sqlite3.sqlite_version}"),
        ("ours", ", ".join(f"{name} {version(name)}" for name in _OURS)),
        ("peers", ", ".join(f"{name} {pinned(name)}" for name in _PEERS)),
    ]
    return Table(("measured on", str(date.today())), rows)


def write(suite, tables, targets):
    """The targets of the suites that did not run stay as they are."""
    text = PAGE.read_text()
    lines = [line for line in _block("targets").search(text)[0].splitlines() if line.startswith("|")]
    rows = [tuple(cell.strip() for cell in line.split("|")[1:-1]) for line in lines[2:]]
    rows = {row[0]: row for row in [*rows, *(target.row for target in targets)]}
    blocks = {"machine": [machine()], "targets": [Table(TARGET_HEADER, [*rows.values()])], suite: tables}
    for name, content in blocks.items():
        start, end = _block(name).search(text).span(1)
        text = text[:start] + "".join(f"\n{table}\n\n" for table in content) + text[end:]
    PAGE.write_text(text)


def _block(name):
    return re.compile(f"<!-- {name} -->\n(.*?)<!-- /{name} -->", re.DOTALL)
