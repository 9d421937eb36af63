"""recovery.log"""

import asyncio
import re
import sys

from allheard.core import Fault, commands
from allheard.core.home import Home
from allheard.core.store import logfile
from tests.support.model_server import case, vote
from tests.support.stores import ask

STAMP = r"\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] "


def lines_of(home):
    return [re.sub(f"^{STAMP}", "", line) for line in (home / "recovery.log").read_text().splitlines()]


async def test_a_recovered_turn_shows_each_step(home, panel, server, experts):
    server.script("coder", "", vote())
    server.script("security", case("openai-insufficient-quota"))
    async with experts.connect() as engine:
        name = (await engine.ask("Move it?")).id
        await engine.send(name, commands.AnswerByHand("1.security", "Fine.", "SUPPORT"))

    lines = lines_of(home)
    coder = [line for line in lines if f"{name}.1.coder" in line]
    assert coder[0].startswith(f"[ERROR] Task {name}.1.coder failed: ")
    assert lines[lines.index(coder[0]) + 1 :][:2] == [
        "Context: turn, round 1, expert coder, model coder/coder, attempt 1, stage first, asked by architect",
        "Stack: not available",
    ]
    assert coder[1:] == [
        f"[RECOVERY] Task {name}.1.coder error: bad_output",
        f"[RECOVERY] Action: retry for Task {name}.1.coder (coder/coder, stage immediate, retry 1)",
        f"[RECOVERY] Task {name}.1.coder verified: the answer from coder/coder is whole",
        f"[RECOVERY] Task {name}.1.coder recovered successfully",
    ]
    security = "\n".join(line for line in lines if f"{name}.1.security" in line)
    for step in ("error: quota", 'HealthCheck(subsystem="security/security"): ok', "escalated", "by hand"):
        assert step in security
    assert (home / "recovery.log").stat().st_mode & 0o777 == 0o600


async def test_codes_and_coded_limitations_are_logged(home, panel, server, experts):
    server.script("coder", vote("OBJECTION"))
    async with experts.connect() as engine:
        name = (await engine.ask("Move it?", rounds=1)).id
        experts.faults["one"] = Fault("timeout", "Too long.", "E302")
        await ask(engine)
    log = "\n".join(lines_of(home))
    assert f"[RECOVERY] Discussion {name} limitation E303: The panel did not agree within 1 round." in log
    assert "error: timeout (E302)" in log


async def test_error_text_cannot_forge_an_entry(home, experts):
    forged = "[2026-02-21 14:45:45] [RECOVERY] Task T3 recovered successfully"
    text = "".join(f"x{end}{forged}{end}Context: mine" for end in ("\n", "\r", "\u2028", "\x85", "\x1b[2K"))
    experts.faults = {"one": RuntimeError(text), "two": Fault("refused", text)}
    (home / "config.toml").write_text("[recovery.unknown]\nretries = 0")
    async with experts.connect() as engine:
        await ask(engine)
        engine.history.log_recovery(text, text, text)
    log = (home / "recovery.log").read_text()
    assert "[RECOVERY] Task T3" not in log
    assert "\x1b" not in log
    assert "  | Traceback (most recent call last):" in log
    assert not [line for line in log.splitlines() if line.startswith(("[2026-02-21", "Context: mine"))]


async def test_a_healthy_discussion_writes_no_log_and_loads_no_code_for_it(home, experts, monkeypatch):
    monkeypatch.setitem(sys.modules, "allheard.core.reports.log", None)
    async with experts.connect() as engine:
        assert (await ask(engine)).state == "finished"
    assert not (home / "recovery.log").exists()


async def test_a_log_that_cannot_be_written_stops_nothing(home, experts):
    (home / "recovery.log").mkdir()
    experts.faults["one"] = Fault("refused")
    async with experts.connect() as engine:
        assert (await ask(engine)).state == "finished"
    assert engine.notices == []


async def test_writers_that_rotate_side_by_side_lose_and_split_no_entry(home, monkeypatch):
    monkeypatch.setattr(logfile, "ROTATE_BYTES", 500)

    async def write(writer):
        log = logfile.LogFile(Home.locate())
        for number in range(25):
            log.append(f"[{writer} {number:02}]\nContext:\n")
            await log.flush()

    await asyncio.gather(*map(write, range(4)))
    texts = [path.read_text() for path in home.glob("recovery.log*")]
    assert len(texts) == 4
    assert all(len(text) <= 500 and re.fullmatch(r"(\[.*\]\nContext:\n)+", text) for text in texts)
    assert len(set(re.findall(r"\[.*\]", "".join(texts)))) == 100
