import pytest

from allheard.core.redact import ERROR_LENGTH, MASK, Redactor

KEY = "not-a-real-key-0001"
RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
PEM_LINE = RANDOM + RANDOM[:28]
HEADER = "-----BEGIN " + "RSA PRIVATE KEY-----"
FOOTER = HEADER.replace("BEGIN", "END")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (f"The key {KEY} is wrong", "The key # is wrong"),
        ("The key not-a-real-k is wrong", "The key # is wrong"),
        ("Provided not-***********0001.", "Provided #."),
        ("Provided no...0001", "Provided #"),
        ("not-a-re\x1b[0mal-key-0001\x07", "#"),
        ("Wrong: sk-proj-abc1****wxyz", "Wrong: #"),
        ("GET https://me:p@ss@host/v1?alt=sse&key=abc failed", "GET https://#@host/v1?alt=sse&key=# failed"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer #"),
        (f'{{"api_key": "{RANDOM}"}}', '{"api_key": "#"}'),
        (r"at /home/ada/x.js, /Users/ada/x and C:\Users\ada\x", r"at ~/x.js, ~/x and ~\x"),
        ("Missing bearer or basic authentication", "Missing bearer or basic authentication"),
        ("Run ollama pull x", "Run ollama pull x"),
    ],
)
def test_error_text(said, shown):
    assert Redactor([KEY, "ollama", "x", ""]).error(said) == shown.replace("#", MASK)


def test_error_text_loses_this_users_home_and_is_cut_only_after_masking(home):
    assert Redactor().error(f"Cannot open {home}/a") == "Cannot open ~/allheard/a"
    shown = Redactor([KEY]).error("." * (ERROR_LENGTH - 7) + KEY + " more" * 10**6)
    assert len(shown) == ERROR_LENGTH and "not-" not in shown


@pytest.mark.parametrize(
    "secret",
    [KEY, "AKIA" + RANDOM[:16].upper(), f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]
    + [
        start + RANDOM
        for start in ("sk-", "sk-ant-api03-", "gsk_", "AIza", "ghp_", "hf_", "xoxb-", "sk_live_")
    ],
    ids=lambda secret: secret[:7],
)
@pytest.mark.parametrize("before", ['KEY="', "x\n-", "line\\n"])
def test_keys_in_content(secret, before):
    assert Redactor([KEY]).content(f"{before}{secret} next") == (f"{before}{MASK} next", 1)


def test_a_url_loses_only_its_password():
    assert Redactor().content("postgres://app:p@ss1@db/x") == (f"postgres://app:{MASK}@db/x", 1)


@pytest.mark.parametrize(
    ("joint", "end"), [("\n", FOOTER), ("\n-", FOOTER), ("\\n", FOOTER), ("\n", "cut off")]
)
def test_a_private_key_goes_and_line_numbers_stay(joint, end):
    text = joint.join([HEADER, PEM_LINE, PEM_LINE, end])
    masked, count = Redactor().content(text)
    assert (count, masked.count("\n")) == (1, text.count("\n"))
    assert RANDOM not in masked and masked.endswith(end)


@pytest.mark.parametrize(
    "text",
    [
        "commit 733d39a226d0cfc75784f04468f9487e6b1beb37, id 123e4567-e89b-12d3-a456-426614174000",
        '<div class="sk-fading-circle-outer-wrapper"> risk-assessment-for-Q3-2026-planning',
        "password = os.environ['PASSWORD']; hf_hub_download(repo); npm_config_registry",
        "postgres://app:${PASSWORD}@db f'redis://:{password}@h' http://localhost:8080/@me ssh://git@host:22",
        f'if pem.startswith("{HEADER}"):\n    check(pem.endswith("{FOOTER}"))',
    ],
)
def test_ordinary_content_is_left_alone(text):
    assert Redactor(["x"]).content(text) == (text, 0)


def test_answers_lose_real_keys_but_not_words_that_serve_as_dummy_keys():
    redactor = Redactor([KEY, "x", "ollama", "dummy", "anything", "lm-studio"])
    assert (
        redactor.known(f"x: ollama, lm-studio, anything dummy {KEY}")
        == f"x: ollama, lm-studio, anything dummy {MASK}"
    )
