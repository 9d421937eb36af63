import pytest

from allheard.core import InputError
from allheard.core.home import Home
from allheard.core.providers.http_route import with_defaults
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import seats_for
from allheard.core.settings.types import policy_for, rules_for

PANEL = """
[providers.work]
kind = "openai"
base_url = "http://127.0.0.1:1/v1"

[experts.architect]
model = "work/big"

[experts.security]
model = "work/org/small"
"""
KEY = "sk-live-0123456789abcdefghij"


@pytest.fixture
def load(home):
    def load(text):
        (home / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(Home.locate())

    return load


def test_a_bom_and_crlf_read_like_a_clean_file(load):
    assert load("\ufeff" + PANEL.replace("\n", "\r\n")) == load(PANEL)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n[limits\n", "line 2"),
        ("[providers.a]\nkind = “openai”", "line 2.*left double quotation mark"),
        ("[limit]\nturn = 1", r"line 1 .*Did you mean 'limits'"),
        ("[limits]\n\nmax_wiat = 1", r"line 3 .*Did you mean 'max_wait'"),
        ('[limits]\nturn = "long"', r"line 2 .*Expected a number"),
        ("[limits]\nturn = -1", r"line 2 "),
        ("[limits]\nturn = nan", r"line 2 "),
        ("[recovery.ratelimit]\nretries = 1", "Did you mean 'rate_limit'"),
        ("[recovery.network]\nwaits = []", r"line 2 "),
        ('[providers.a]\nkind = "opneai"', "Did you mean 'openai'"),
        ('[providers.a]\nkind = "openai"', "base_url"),
        ('[providers.a]\nkind = "command"', "Name the program"),
        ('[providers.a]\nkind = "openai"\nbase_url = "localhost:80"', "line 3 .*http://"),
        (f'[providers.openai]\napi_key = "{KEY}"', "named, never stored"),
        (f'[providers.openai]\napi_key_env = "{KEY}"', "not the key itself"),
        (f'[providers.openai]\nheaders = {{ X-Key = "{KEY}" }}', "Name the variable"),
        ("[providers.openai]\nextra_body = { max_tokens = 5 }", "Use max_output"),
        ("[providers.codex]\nextra_body = { seed = 5 }", "takes no extra_body"),
        ('[experts.a]\nmodel = "x/y"\neffort = "hard"', "line 3 .*none, low"),
        ('[experts.a]\nrole = "coder"', "Add the setting model"),
        ('[experts."a.b"]\nmodel = "x/y"', "letters, digits"),
        ("experts = 3", "must be a table"),
        ("[types.mine]\nthreshold = 70", "line 2 "),
        ("a = " + "[" * 5000, "too deeply"),
        ("#" * 1_100_000, "limit of 1 MB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_named_with_its_line_and_without_its_value(load, text, expected):
    with pytest.raises(InputError, match=expected) as refusal:
        load(text)
    assert KEY not in str(refusal.value)


def test_settings_in_the_working_directory_are_never_read(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text(PANEL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ALLHEARD_HOME")
    assert load_settings(Home.locate()).experts == {}
    assert list(load_settings(Home.locate("config.toml")).experts) == ["architect", "security"]


def test_a_preset_keeps_its_key_only_at_its_own_address(load):
    assert load("[providers.openai]\nmax_parallel = 2").providers["openai"].api_key_env == "OPENAI_API_KEY"
    assert load('[providers.openai]\nbase_url = "http://127.0.0.1:1"').providers["openai"].api_key_env is None


def test_the_commands_limits_go_over_the_types_and_those_over_the_settings(load):
    settings = load(
        '[limits]\nturn = 7\nsilence = 7\n[types.bug_triage]\ncritical_roles = ["Security Unified Expert"]'
    )
    rules = rules_for(settings, "bug_triage")
    limits = policy_for(settings, rules, {"deadline": 9}).limits
    assert (limits.turn, limits.silence, limits.deadline, rules.critical_roles) == (7, 30, 9, ("security",))


def test_models_take_the_usual_roles_in_order(load):
    seats = seats_for(load(PANEL), None, ["work/a", "coder=work/b=c", "work/d", "ux=human"])
    assert [(seat.expert.role, seat.expert.model) for seat in seats] == [
        ("architect", "work/a"),
        ("coder", "work/b=c"),
        ("reviewer", "work/d"),
        ("ux", "human"),
    ]


@pytest.mark.parametrize(
    ("panel", "models", "expected"),
    [
        ("defualt", [], "Did you mean 'default'"),
        (None, ["work/a"], "at least two"),
        (None, ["work/a"] * 33, "limit of 32"),
        (None, ["work/a", "wrok/b"], "Did you mean 'work'"),
        (None, ["work/a", "work"], "work/MODEL"),
        ("default", ["work/a", "work/b"], "not both"),
    ],
)
def test_a_panel_that_cannot_sit_is_refused(load, panel, models, expected):
    with pytest.raises(InputError, match=expected):
        seats_for(load(PANEL), panel, models)


def chain(settings, seat):
    return [(each.name, each.model) for each in seats_for(settings, "default", [])[seat].chain]


BENCH = """
[panels.default]
experts = ["architect", "security"]
[experts.cloud]
role = "coder"
model = "openai/big"
[experts.languages]
model = "work/third"
[experts.reviewer]
model = "work/second"
"""


def test_the_chain_follows_the_role_through_its_cycles_and_a_local_panel_stays_local(load):
    assert chain(load(PANEL + BENCH), 0) == [("reviewer", "work/second"), ("languages", "work/third")]


def test_a_seats_own_list_comes_first_and_opens_only_that_seat_to_its_providers(load):
    settings = load(PANEL + 'fallback = ["openai/small", "architect"]\n' + BENCH)
    assert chain(settings, 1)[:2] == [("security", "openai/small"), ("cloud", "openai/big")]
    assert all(name != "architect" for name, _ in chain(settings, 1))
    assert all(model.startswith("work/") for _, model in chain(settings, 0))


def test_a_cloud_model_never_stands_in_for_a_local_one_by_itself(load):
    bench = '[experts.coder]\nmodel = "ollama/big:cloud"\n'
    settings = load(PANEL.replace('"work/', '"ollama/') + BENCH.partition("[experts")[0] + bench)
    assert chain(settings, 0) == []


def test_a_gateways_key_never_goes_to_the_vendor(load, monkeypatch):
    for name in ("OPENAI_API_BASE", "ANTHROPIC_BASE_URL", "GROQ_BASE_URL"):
        monkeypatch.setenv(name, "http://127.0.0.1:1/ \n")
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    own = '[providers.openai]\nmax_parallel = 2\n[providers.mine]\nkind = "anthropic"'
    providers = load(own).providers
    assert [with_defaults(providers[name]).base_url for name in ("openai", "anthropic", "mine", "groq")] == [
        *["http://127.0.0.1:1"] * 3,
        "http://127.0.0.1:1/openai/v1",
    ]
    stated = load('[providers.openai]\nbase_url = "https://api.openai.com/v1"').providers["openai"]
    assert (stated.base_url, stated.api_key_env) == ("https://api.openai.com/v1", "OPENAI_API_KEY")
