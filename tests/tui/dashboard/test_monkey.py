"""Seeded random keys, clicks, pastes, resizes and bursts on a real pty, while discussions run and fail.

ALLHEARD_INPUTS says how many, and ALLHEARD_SEED which. No input has a slash, a colon, a dot or a tilde, so
whatever the monkey types names no address, and no path outside its own folder.
"""

import os
import signal
import string
import sys
import time
from random import Random

from tests.support import command
from tests.support.command import on_terminal
from tests.support.model_server import Answer, case, cut, hang, vote
from tests.support.panels import PROPOSAL

INPUTS = int(os.environ.get("ALLHEARD_INPUTS", 200))
SEED = int(os.environ.get("ALLHEARD_SEED", 1))
INPUTS_A_PROCESS, INPUTS_A_PING = 2500, 25

ESCAPE, ENTER, PING = "\x1b[27u", "\r", "\x1b[23~"
NAMED = [
    "\t",
    "\x1b[Z",
    "\x7f",
    *(f"\x1b[{code}" for code in ("A", "B", "C", "D", "H", "F", "3~", "5~", "6~")),
]
CONTROL = [chr(ord(letter) - 96) for letter in "foprsuz"]
KEYS = [*string.ascii_letters, *"12345678+,?[] é漢", *NAMED * 2, *CONTROL * 2, *[ENTER] * 10, *[ESCAPE] * 14]
PHRASES = [
    "nWhy\x13",
    "ttext\x13",
    "mFine\t\x1b[C\x13",
    "i\rWhy\x13",
    "\x10theme\r",
    "\x06the\r",
    ESCAPE * 3 + "j\r",
]
PASTES = ["[b]x[", "one\ntwo\r\n", "word " * 300, "\u202e漢字\t", ""]
SIZES = [(80, 24), (140, 40), (100, 30), (60, 20), (20, 6), (220, 60), (2, 2)]

SETTINGS = """
[dashboard.keys]
"home.search" = "ctrl+f"
"view.search" = "ctrl+f"
"""
# The answer to a ping comes after all the input before it, and so shows that nothing hangs.
PROGRAM = """
from textual.binding import Binding
from allheard.tui.cli import main
from allheard.tui.dashboard import app

class Pinged(app.Dashboard):
    CSS_PATH = app.__file__.removesuffix("py") + "tcss"
    BINDINGS = [Binding("f11", "ping", priority=True)]

    def action_quit(self):
        pass

    def action_ping(self):
        app.notify_desktop(self, "pong")

app.Dashboard = Pinged
main()
"""
PATCH = """\
--- a/pay.py
+++ b/pay.py
@@ -1,2 +1,3 @@
 def pay(order):
-    return charge(order)
+    try: return charge(order)
+    except Timeout: return charge(order)
--- a/notes.md
+++ b/notes.md
@@ -0,0 +1 @@
+Retry once.
"""
FINDINGS = "[FINDING: blocker] pay.py:3 - It charges twice.\n[FINDING: minor] nowhere.py:9 - A name is vague."


def any_reply(random):
    def reply(call):
        if "You lead the panel" in call.prompt and random.random() < 0.9:
            return Answer(PROPOSAL, chunks=10, pace=0.02)
        return random.choice(
            [
                *[Answer(vote(text="It **holds** up. " * 40), "Hm.", chunks=20, pace=0.05)] * 4,
                vote("OBJECTION", "It charges twice.", FINDINGS),
                vote("CONCERN", text="[F1: wrong] - It is idempotent."),
                case("openai-insufficient-quota"),
                case("openai-server-error"),
                cut(),
                hang("The first"),
            ]
        )

    return reply


class Monkey:
    def __init__(self, terminal, random):
        self.terminal, self.random, self.size = terminal, random, (100, 30)

    def play(self, inputs):
        for number in range(1, inputs + 1):
            self.terminal.type(self.any_input())
            self.terminal.read_for(self.random.choice([0, 0, 0, 0, 0.002, 0.01, 0.04]))
            if number % INPUTS_A_PING == 0:
                self.ping()

    def ping(self):
        """An editor swallows what is typed while it is open, so the ping is repeated."""
        self.terminal.raw, give_up = self.terminal.raw[-20_000:].replace(b"pong", b""), time.monotonic() + 120
        while b"pong" not in self.terminal.raw:
            assert self.terminal.process.poll() is None, f"It ended: {self.terminal.text[-2000:]}"
            assert time.monotonic() < give_up, f"It hangs: {self.terminal.text[-2000:]}"
            self.terminal.type(PING)
            self.terminal.read_for(1, until=b"pong")

    def any_input(self):
        random, kind = self.random, self.random.random()
        if kind < 0.70:
            return random.choice(KEYS) * random.choice([1, 1, 1, 1, 2, 3])
        if kind < 0.76:
            return random.choice(PHRASES)
        if kind < 0.78:
            return f"\x1b[200~{random.choice(PASTES)}\x1b[201~"
        if kind < 0.80:
            self.size = random.choice(SIZES)
            self.terminal.resize(self.size)
            return ""
        here, there = (f"{random.randint(1, self.size[0])};{random.randint(1, self.size[1])}" for _ in "ab")
        click, drag = f"\x1b[<0;{here}M\x1b[<0;{here}m", f"\x1b[<0;{here}M\x1b[<32;{there}M\x1b[<0;{there}m"
        return random.choice([click, click, click * 2, drag, f"\x1b[<64;{here}M", f"\x1b[<65;{here}M" * 3])


def test_random_input_neither_crashes_nor_hangs_it(panel, server, home, tmp_path, monkeypatch):
    local = "".join(server.toml(name) for name in ("lmstudio", "llamacpp", "vllm"))
    panel(more=SETTINGS + local + server.toml("ollama", "ollama"))
    for name in ("architect", "coder", "reviewer", "security"):
        server.script(name, any_reply(Random(f"{SEED} {name}")))
    (tmp_path / "change.patch").write_text(PATCH)
    (tmp_path / "pay.py").write_text("def pay(order):\n    pass\n")
    monkeypatch.setattr(command, "COMMAND", (sys.executable, "-c", PROGRAM))
    for number, done in enumerate(range(0, INPUTS, INPUTS_A_PROCESS), SEED):
        opening = [("ask", "Move it?"), ("review", "change.patch")][number % 2]
        with on_terminal(*opening, env={"EDITOR": "sh -c :"}, cwd=tmp_path) as terminal:
            terminal.wait_for("Positions")
            Monkey(terminal, Random(number)).play(min(INPUTS_A_PROCESS, INPUTS - done))
            terminal.process.send_signal(signal.SIGTERM)
            assert terminal.wait() in (0, 3, 4, 130), terminal.text[-2000:]
        log = home / "dashboard.log"
        assert not log.exists(), f"Seed {number}:\n{log.read_text()}"
