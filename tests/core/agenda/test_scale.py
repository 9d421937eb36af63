"""A small version of the check in benchmarks/suites/agendas.py."""

from benchmarks.rig import inputs
from benchmarks.rig.rig import open_rig
from benchmarks.suites.agendas import account, run_headless

QUICK = "".join(f"[recovery.{kind}]\nwaits = [0.001]\n" for kind in ("server_error", "network", "bad_output"))


async def test_every_turn_and_every_failure_of_many_discussions_at_once_is_accounted_for(tmp_path):
    with open_rig(quick=True, parent=tmp_path) as rig:
        trial = inputs.agenda(rig, 30, parallel=30, failing=0.1).trial
        with (trial.home / "config.toml").open("a") as settings:
            settings.write(QUICK)
        code, found = run_headless(trial).code, await account(trial)
        whole = [call.healthy for call in trial.calls()]

    assert code in (0, 4) and found["approved"] + found["incomplete"] == 30
    assert found["lost"] == 0
    assert found["answered"] + found["caught up"] + found["in the inbox"] >= 12 * found["approved"] > 12 * 24
    unexplained = whole.count(True) - found["answered"], whole.count(False) - found["calls failed"]
    assert found["calls failed"] > 0 and min(unexplained) >= 0 and sum(unexplained) <= found["calls dropped"]
