from allheard.core import doctor
from allheard.core.doctor import examine
from allheard.core.home import Home
from tests.support.model_server import Answer, Hold, case, hang

KEY = "not-a-real-key-0001"


def seat(home, providers, more="", **models):
    experts = "".join(f'[experts.{role}]\nmodel = "{model}"\n' for role, model in models.items())
    (home / "config.toml").write_text(providers + experts + more)


async def checks():
    return {check.name: check for check in await examine(Home.locate())}


async def test_a_healthy_setup_costs_one_call_for_each_model_all_at_once(home, server):
    first = Hold("OK")
    server.script("a", first)
    server.script("b", lambda call: first.release() or "OK")
    seat(home, server.toml(), architect="work/a", coder="work/b", tester="work/b")
    found = await checks()
    assert list(found) == ["settings", "store", "disk", "panel default", "architect", "coder", "tester"]
    assert all(check.ok for check in found.values())
    assert "share one model" in found["panel default"].detail
    assert len(server.calls()) == 2


async def test_a_model_that_cannot_answer_is_never_healthy(home, server, monkeypatch):
    monkeypatch.setenv("WORK_KEY", KEY)
    server.script("denied", case("openai-bad-key-echoed"))
    server.script("empty", Answer(" ", thinking="Hm"))
    server.script("broke", case("openai-insufficient-quota"))
    models = {"architect": "work/denied", "coder": "work/empty", "security": "wrok/a", "tester": "work/fine"}
    seat(home, server.toml(api_key_env="WORK_KEY", max_parallel=1), 'fallback = ["work/broke"]', **models)
    found = await checks()
    failed = [name for name, check in found.items() if not check.ok]
    assert failed == ["panel default", "architect", "coder", "security", "tester stand-in"]
    assert "WORK_KEY" in found["architect"].next_step and "Did you mean 'work'" in found["security"].detail
    assert KEY not in repr(found)


async def test_a_silent_model(home, server):
    server.default = hang("OK")
    seat(home, server.toml(), "[limits]\nresponse = 0.05", architect="work/a", coder="human")
    found = await checks()
    assert (found["architect"].ok, found["coder"].ok) == (False, True)


async def test_broken_settings_do_not_hide_the_other_checks(home, monkeypatch):
    monkeypatch.setattr(doctor, "LEAST_FREE_BYTES", 2**70)
    (home / "config.toml").write_text("[limits\n")
    (home / "allheard.db").mkdir()
    assert {name: check.ok for name, check in (await checks()).items()} == dict.fromkeys(
        ["settings", "store", "disk"], False
    )


async def test_no_settings_points_to_init():
    assert "allheard init" in (await checks())["panel"].next_step
