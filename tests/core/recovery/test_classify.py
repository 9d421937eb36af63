"""Errors beyond the rows of failure-cases.jsonl, which the providers' tests play."""

import json

import pytest

from allheard.core.recovery.classify import classify, error_message_fault

NOW = 1_799_056_800  # 2027-01-04 10:00 UTC


def error(message="", **fields):
    return json.dumps({"error": {"message": message, **fields}})


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, error(code="project_spend_limit_exceeded"), "quota"),
        (429, error(code="slow_down"), "rate_limit"),
        (429, error("Quota exceeded. See billing."), "rate_limit"),
        (429, error("Rate limit on requests per day (RPD)"), "quota"),
        (429, error("Limit per day (TPD). Try again in 3s. Upgrade at /billing"), "rate_limit"),
        (
            413,
            error("Request too large on tokens per minute", code="rate_limit_exceeded"),
            "context_overflow",
        ),
        (402, error(metadata={"limit_source": "openrouter_in_flight_budget"}), "rate_limit"),
        (429, error("Usage limit hit. Try again in 5s."), "rate_limit"),
        (429, error("Try again in 5s.", code="insufficient_quota"), "quota"),
        (429, error("Your prepayment credits are depleted.", status="RESOURCE_EXHAUSTED"), "quota"),
        (403, error("Key limit exceeded"), "quota"),
        (
            400,
            error("Provider returned error", metadata={"raw": error("prompt is too long")}),
            "context_overflow",
        ),
        (400, error("Insufficient Balance"), "quota"),
        (400, error("You have reached your specified API usage limits."), "quota"),
        (400, error("User location is not supported for the API use."), "config"),
        (404, error(code="DeploymentNotFound"), "config"),
        (
            422,
            json.dumps({"message": {"detail": [{"msg": "Extra input", "input": "usage limit"}]}}),
            "config",
        ),
        (500, error("Context size has been exceeded.", type="server_error"), "context_overflow"),
        (503, error("Loading model", type="unavailable_error"), "overloaded"),
        (500, '{"error": "cudaMalloc failed: out of memory"}', "resource_exhausted"),
        (400, '{"error": "No models loaded."}', "config"),
        (500, error("Connection timed out while checking the quota"), "server_error"),
        (408, "", "timeout"),
        (504, b"\xff\xfe", "server_error"),
        (200, error(type="api_error"), "server_error"),
        (None, {"type": "usage_limit_reached"}, "quota"),
        (None, "API Error: Server is temporarily limiting requests (not your usage limit)", "overloaded"),
        (None, "Your access token could not be refreshed. Please log out and sign in again.", "auth"),
        (None, "exceeded retry limit, last status: 503 Service Unavailable", "overloaded"),
        (None, "error: unknown option '--safe-mode'", "config"),
        (None, "Error: piped stdin input exceeds 10MB.", "context_overflow"),
        (None, "The model returned an empty text response. Is your context window full?", "bad_output"),
        (None, "Model response was truncated because it exceeded the token limit.", "bad_output"),
        (None, "Model stream ended with malformed function call.", "bad_output"),
        (None, "The model response was blocked due to other policy settings.", "refused"),
        (None, "Segmentation fault", "unknown"),
    ],
)
def test_kinds(status, body, kind):
    assert classify(now=NOW, status=status, body=body).kind == kind


@pytest.mark.parametrize(
    ("body", "window"),
    [
        ("This model's maximum context length is 128,000 tokens. You sent 131500 tokens.", 128_000),
        ("prompt is too long: 231000 tokens > 200000 maximum", 200_000),
        (
            "The input token count (1250000) exceeds the maximum number of tokens allowed (1048576).",
            1_048_576,
        ),
        ("Cannot truncate prompt with n_keep (13174) >= n_ctx (4096)", 4096),
        (error(type="exceed_context_size_error", n_prompt_tokens=5200, n_ctx=4096), 4096),
        ("Request too large on tokens per minute (TPM): Limit 6000, Requested 9000", 6000),
        ("the input length exceeds the context length", None),
    ],
)
def test_an_overflow_names_the_window_and_never_a_wait(body, window):
    fault = classify(now=NOW, status=400, body=body, headers={"retry-after": "500"})
    assert (fault.kind, fault.window, fault.wait) == ("context_overflow", window, None)


def test_whose_quota_it_is_and_when_it_returns():
    def told(body):
        fault = classify(now=NOW, status=429, body=body)
        return fault.kind, fault.model_only, fault.reset_at and (fault.reset_at - NOW) / 3600

    free = error("free-models-per-day", metadata={"headers": {"X-RateLimit-Reset": str((NOW + 7200) * 1000)}})
    assert told(free) == ("quota", True, 2)
    assert told(error(details=[{"violations": [{"quotaId": "RequestsPerDay"}]}])) == ("quota", True, 22)
    assert told(error(type="usage_limit_reached", resets_at=NOW + 3600)) == ("quota", False, 1)
    assert told("You've hit your Opus limit · resets 3pm") == ("quota", True, 5)
    assert told("You've hit your weekly limit · resets 3pm") == ("quota", False, 5)


@pytest.mark.parametrize(
    ("output", "kind"),
    [
        ("Claude CLI error", "unknown"),
        ("Claude CLI error: spawn claude ENOENT", "not_installed"),
        ("Claude CLI failed without error details. Check if claude is authenticated", "unknown"),
        ("Something odd - (exit code: 1)", "unknown"),
        ("[Agent Error: fetch failed]", "network"),
        ("[Agent Error: anything at all]", "unknown"),
        ("Request timed out\n", "timeout"),
        ("Request timed out after 120000ms", "timeout"),
        (
            'OpenAI API error (400): {"error":"Cannot truncate prompt with n_keep (9) >= n_ctx (8)"}',
            "context_overflow",
        ),
        ("Google API error (503): try later", "overloaded"),
        ("Cannot connect to Ollama at http://localhost:11434. Is Ollama running?", "network"),
        ("\x1b[31mError: 429 Too Many Requests\x1b[0m", "rate_limit"),
        ("Invalid API key · Please run /login", "auth"),
        ("Claude AI usage limit reached|1799100000", "quota"),
        ("5-hour limit reached ∙ resets 3pm", "quota"),
        ("You’ve hit your usage limit. Upgrade to Pro, or try again at 2:05 PM.", "quota"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "rate_limit"),
        (error("Overloaded", type="overloaded_error"), "overloaded"),
        ('Traceback (most recent call last):\n  File "a.py"\nOSError: Connection refused', "network"),
    ],
)
def test_output_that_is_wholly_an_error(output, kind):
    assert error_message_fault(output, NOW).kind == kind


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Yes.",
        "Claude CLI is the better choice, since it needs no key.",
        "Claude CLI error handling is fragile.",
        "API error handling: retry on 429 and on a timeout.",
        "HTTP error 429 means that the client should back off.",
        "Error: the second step comes before the first.",
        "One error: the timeout is too short.",
        "Rate limit exceeded errors should be retried.",
        "Request timed out. That is all a user would see, so add a better message.",
        'The planner only said "Claude CLI error".',
        "API Error: 500 is what clients get.\n\n[POSITION: CONCERN] - no retry",
        '{"position": "SUPPORT", "error": null}',
        "API Error: " + "and so on " * 500,
    ],
    ids=lambda output: output[:40],
)
def test_an_answer_about_errors_is_an_answer(output):
    assert error_message_fault(output, NOW) is None
