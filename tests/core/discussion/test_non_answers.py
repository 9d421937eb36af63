import pytest

from allheard.core.discussion.replies.non_answers import fault_in


def kind(text, **options):
    fault = fault_in(text, 0, **options)
    return fault and fault.kind


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Credit balance is too low", "quota"),
        ("\x1b[31mInvalid API key · Please run /login\x1b[0m", "auth"),
        ('{"error": {"type": "overloaded_error", "message": "Overloaded"}}', "overloaded"),
        ("litellm.RateLimitError: Rate limit reached for this model", "rate_limit"),
        ("Your account has insufficient credits. Add more to go on.", "quota"),
        ("The server had an error while processing your request. Sorry about that!", "server_error"),
        ("I'm sorry, I can't help with that.", "refused"),
        ("I’m sorry, but I can’t assist with that request.", "refused"),
        (
            "I apologize, but as an AI language model, I am unable to summarize this. Can I help otherwise?",
            "refused",
        ),
        ("<think>\nIt looks harmful.\n</think>\nI won't be able to help with this.", "refused"),
        ("I cannot fulfill this request.\n\n[POSITION: SUPPORT]", "refused"),
        ("Es tut mir leid, dabei kann ich nicht helfen.", "refused"),
        ("抱歉，我无法协助这个请求。", "refused"),
        ("<think>\nLet me see.", "bad_output"),
        ("Move it, but only after you have", "bad_output"),
        ("The first risk is in the", "bad_output"),
    ],
)
def test_a_failure_in_an_answers_place_is_that_fault(text, fault):
    assert kind(text) == kind(text, is_proposal=True) == fault


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Credit balance is too low\n\n[POSITION: PROPOSAL]", "quota"),
        ("The monthly API usage limits are used up.", "quota"),
        ("Move it, but only after you have migrated", "bad_output"),
        ("Move it. The risk is that workers", "bad_output"),
        ("Move it.\n\n## Risks", "bad_output"),
        ("Move it. These are the steps:", "bad_output"),
        ("Move it.\n\n1. Copy the rows.\n2. Switch each worker", "bad_output"),
        ("Move it.\n\n1. Copy the rows\n2.", "bad_output"),
        ("Move it.\n\n```sql\nDELETE FROM jobs;", "bad_output"),
        ("Move it.\n\n| step | risk |\n| copy | lo", "bad_output"),
        ("Move it.\n\n[POSITION: PROP", "bad_output"),
        ("迁移队列，但是必须先", "bad_output"),
    ],
)
def test_a_proposal_is_held_to_more(text, fault):
    assert (kind(text), kind(text, is_proposal=True)) == (None, fault)


@pytest.mark.parametrize(
    "text",
    [
        "Move the queue to Postgres",
        "Move it, and keep Redis as a cache.",
        "Move it, as follows\n\n[POSITION: PROPOSAL] - it names what to start with",
        "Move it.\n\n- Copy the rows\n- Switch the workers",
        "Move it.\n\n```sql\nSELECT 1;\n```",
        "Move it.\n\n| step | risk |\n| copy | low |",
        "Move it.\n\n**Confidence:** high",
        "Move it. See https://example.org/queues",
        "Move it, and **measure first**",
        "Add a rate limit.",
        "Retry when the request timed out.",
        "The rate limit is exceeded because two workers share a key.",
        "API error: the client should back off, and retry twice.",
        "Error: the timeout is too short.",
        "TimeoutError: raised when the pool is empty. Catch it.",
        'Users see "Credit balance is too low". Show them the billing page.',
        "The API key is invalid.\n\n[POSITION: CONCERN] - no retry",
        "[POSITION: CONCERN] - users see only [Error: timeout]",
        "I can't recommend the move. Keep Redis.",
        "I can't help noticing that the index is missing.",
        "I can't review this without the schema.\n\n[POSITION: CONCERN] - no schema",
        "The bot says \"I'm sorry, I can't help with that.\" too often.",
    ],
)
def test_anything_else_is_an_answer(text):
    assert kind(text) is kind(text, is_proposal=True) is None


def test_a_checkers_reason_may_end_on_any_word():
    assert kind("S1: B - it is the best that we have to go with") is None
