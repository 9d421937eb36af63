"""A small change with two faults, and voters who find them."""

import re

from tests.support.model_server import vote
from tests.support.projects import Project

BEFORE = "def pay(order):\n    return charge(order)\n"
AFTER = """\
def pay(order):
    for _ in range(3):
        try: return charge(order)
        except Timeout: log(order.card)
"""
TWICE = """\
[FINDING: blocker] src/pay.py:3 - The retry charges the customer twice.
> try: return charge(order)
A time-out may hide a charge that went through."""
CARD = "[FINDING: major] src/pay.py:4 - Card numbers are written to the log.\nAnyone with access reads them."


def shop_with_a_change(folder):
    project = Project(folder / "shop")
    project.commit({"src/pay.py": BEFORE})
    project.write({"src/pay.py": AFTER})
    return project


def checking(opinion):
    """It supports at first, and gives this opinion of every finding that it is asked about."""

    def reply(call):
        asked = re.findall(r"(F\d+), said to be", call.prompt)
        return "\n".join(f"[{name}: {opinion}] - I traced it." for name in asked) or vote()

    return reply


def script_a_lone_blocker(server, opinion):
    """The coder alone finds both faults."""
    server.script("coder", vote("OBJECTION", "It loses money.", f"{TWICE}\n\n{CARD}"))
    for other in ("architect", "reviewer", "security"):
        server.script(other, checking(opinion))
