"""Time to the verdict, with models that take a second to answer."""

from shutil import which

from benchmarks.job import ROUNDS
from benchmarks.rig.contest import EVERYONE, OURS, PRICED, compete
from benchmarks.rig.figures import Table, Target, duration

_FILES = 500


def run(rig):
    delay = rig.size(1, 0.1)
    path = 2 * ROUNDS * delay  # In each round the lead, then the voters at once.
    repeats = {name: 3 if name == OURS else 1 for name in EVERYONE}
    found = rig.medians(lambda name: compete(rig, name, "cold", delay=delay), EVERYONE, repeats)

    def cells(seconds):
        return duration(seconds), f"{seconds / path:.3f}x"

    yield Table(
        ("program", "question to verdict", "against the critical path", "whole process", "against it"),
        [(name, *cells(each["wall"]), *cells(each["process"])) for name, each in found.items()],
    )
    ours, priced = (found[name]["wall"] / path for name in (OURS, PRICED))
    yield Target(
        f"time to the verdict, with models that take {delay} s",
        "at most 1.05x the critical path",
        f"{ours:.3f}x; with prices {priced:.3f}x",
        ours <= 1.05,
    )
    review = rig.medians(lambda _: {"wall": _review(rig, delay)}, [OURS], 3)[OURS]["wall"]
    path = 3 * delay  # Everyone looks something up, then votes, and then the lone blocker is checked.
    yield Target(
        "time to the verdict of a review with look-ups and a check",
        "at most 1.05x the critical path",
        f"{review / path:.3f}x",
        review <= 1.05 * path,
    )


def _review(rig, delay):
    trial = rig.trial()
    for number in range(_FILES):
        (trial.home / f"part_{number}.py").write_text(f"def step_{number}(order):\n    return order\n" * 50)
    (trial.home / "bank.py").write_text("def charge(order):\n    return order\n")
    (trial.home / "pay.py").write_text("def pay(order):\n    return charge(order)\n")
    (trial.home / ".gitignore").write_text("*\n!*.py\n")
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start the shop")):
        trial.run(which("git"), "-c", "user.name=shop", "-c", "user.email=shop@example.com", *arguments)
    retrying = (
        "def pay(order):\n    for _ in range(3):\n        try: return charge(order)\n        except: pass\n"
    )
    (trial.home / "pay.py").write_text(retrying)
    return trial.probe("reviewing", delay)
