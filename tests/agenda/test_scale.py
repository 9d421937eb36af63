"""A small version of the check in benchmarks/agenda.py."""

from benchmarks.agenda import load

QUICK = "".join(f"[recovery.{kind}]\nwaits = [0.001]\n" for kind in ("server_error", "network", "bad_output"))


async def test_every_turn_and_every_failure_of_many_discussions_at_once_is_accounted_for():
    figures, found, served = await load(30, watched=False, settings=QUICK)

    assert figures["code"] in (0, 4) and found["approved"] + found["incomplete"] == 30
    assert found["lost"] == 0
    assert found["answered"] + found["caught up"] + found["in the inbox"] >= 12 * found["approved"] > 12 * 24
    unexplained = served["whole"] - found["answered"], served["error"] + served["cut"] - found["calls failed"]
    assert found["calls failed"] > 0 and min(unexplained) >= 0 and sum(unexplained) <= found["calls dropped"]
