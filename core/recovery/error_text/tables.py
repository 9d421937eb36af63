"""What providers' codes, words and statuses mean. `classify` reads these tables from top to bottom."""

from allheard.core.recovery.faults import Kind


def _by_label(table: dict[Kind, str]) -> dict[str, Kind]:
    return {label: kind for kind, labels in table.items() for label in labels.split()}


# Codes, types and reasons that mean one thing whatever comes with them.
EXACT_LABELS = _by_label(
    {
        "quota": """insufficient_quota credit_balance_exhausted billing_error billing_not_active
            billing_hard_limit_reached enforced_spend_limit_reached usage_limit_reached usage_not_included
            insufficient_balance insufficient_credits quota_exhausted blocked_api_access billing_disabled""",
        "rate_limit": "openrouter_in_flight_budget slow_down",
        "auth": """invalid_api_key api_key_invalid api_key_expired api_key_service_blocked expired_api_key
            authentication_error authentication_failed unauthenticated account_deactivated token_expired
            invalid_organization organization_restricted access_terminated ip_not_authorized""",
        "context_overflow": """context_length_exceeded exceed_context_size_error request_too_large
            prompt_too_long string_above_max_length model_context_window_exceeded""",
        "refused": """content_filter responsibleaipolicyviolation content_policy_violation invalid_prompt
            prohibited_content refusal data_inspection_failed moderation_blocked""",
        "overloaded": """overloaded_error server_is_overloaded unavailable_error engine_overloaded
            insufficient_system_resource capacity_exceeded service_tier_capacity_exceeded
            model_capacity_exhausted""",
        "config": """model_not_found deploymentnotfound unsupported_parameter unsupported_value invalid_model
            model_decommissioned model_terms_required extra_forbidden unsupported_country_region_territory
            model_not_available model_not_allowed""",
    }
)
QUOTA_LABEL_ENDINGS = ("spend_limit_exceeded", "usage_limit_exceeded")
REFUSAL_LABEL_ENDINGS = ("_policy", "policy_violation")
# A 401 or 403 in these words is about one model. The key is good, and other models may answer.
ONE_MODEL_DENIED = (
    r"model_access_denied|model_permission_blocked|not allowed to access model|access to (?:the |this )?model"
    r"|model.{0,80}(?:not available in your (?:region|country)|is blocked|is not (?:allowed|enabled))"
    r"|model.{0,80}requires a(?: paid)? subscription|must be verified to|not authorized to perform: bedrock"
)

OUTPUT_LIMIT = r"output token maximum|(?:reason: |^)max_output_tokens|response was truncated"

# Words that outrank the status. The first match decides.
TELLING_WORDS: tuple[tuple[Kind, str], ...] = (
    ("bad_output", OUTPUT_LIMIT),
    ("bad_output", r"model returned (?:an empty|reasoning thoughts but no)|model stream ended with"),
    # An output limit that the model does not take is a setting, however it mentions tokens.
    ("config", r"max_(?:completion_)?tokens\W.{0,60}(?:less than or equal|maximum allowed number of output)"),
    ("quota", r"credit balance|insufficient (?:balance|credits?|funds)|(?:more|out of|no) credits"),
    ("quota", r"credits are (?:depleted|exhausted)"),
    (
        "context_overflow",
        r"(?:prompt|input|conversation|message)s? (?:is |are )?too (?:long|large)"
        r"|request (?:entity )?too large"
        r"|context[ _](?:length|window|size|limit)|maximum (?:model|prompt) length|ran out of room"
        r"|input token count.{0,40}exceeds|cannot truncate prompt|n_keep.{0,40}n_ctx"
        r"|too many (?:input )tokens"
        r"|reduce the length of the messages|input exceeds (?:the maximum length|\d+ ?mb)",
    ),
    (
        "overloaded",
        r"not your usage limit|(?:at|over|no)[ _]capacity|capacity exceeded|overloaded|server (?:is )?busy",
    ),
    (
        "quota",
        r"usage limits?\b|spend(?:ing)? (?:limit|cap)|free-models-per-day|key limit exceeded|daily quota"
        r"|(?:hit|reached) your (?!rate)(?:[\w.-]+ ){0,3}limit"
        r"|(?:session|weekly|opus|sonnet|\d-hour) limit reached"
        r"|out of (?:extra )?usage|exhausted your capacity|budget has been exceeded|enable billing",
    ),
    (
        "auth",
        r"api[ _-]?key.{0,24}(?:not valid|invalid|incorrect|expired|missing|not set|not found|required"
        r"|leaked)"
        r"|(?:invalid|incorrect|missing|no) (?:x-)?api[ _-]?key|not (?:logged|signed) in|please run /login"
        r"|(?:log|sign) ?in again|token (?:has |is |was )?(?:been )?(?:expired|revoked)"
        r"|could not be refreshed"
        r"|must specify the \w+_key|set an auth method|authentication (?:failed|required)|missing bearer"
        r"|not authenticated|invalid_grant|no key found|client is no longer supported|ineligibletier"
        r"|(?:organization|account) has been (?:disabled|suspended)",
    ),
    (
        "refused",
        r"content (?:management )?(?:policy|filter)|usage polic(?:y|ies)|safeguards flagged"
        r"|flagged (?:by|as|for)"
        r"|blocked (?:due to|by) (?:safety|recitation|prohibited|other policy)"
        r"|requires moderation|reason: content_filter|content exists risk|inappropriate content"
        r"|for safety reasons|(?:un)?safe or sensitive content|content_?policy_?violation",
    ),
    (
        "resource_exhausted",
        r"more system memory|out of memory|(?:cannot|unable to|failed to) allocate|insufficient (?:system )?"
        r"(?:memory|resources)|no space left|disk (?:is )?full|too many open files"
        r"|\be(?:nomem|nospc|mfile)\b",
    ),
    ("overloaded", r"loading model|model is (?:still |currently )?loading"),
    (
        "config",
        r"model.{0,100}(?:not found|does not exist|may not exist|decommissioned)|(?:unknown|invalid) model"
        r"|no models? (?:are |is )?loaded|not a valid model|no endpoints found|location is not supported",
    ),
)

# Labels that vendors also put on other faults, so that the words above come first.
BROAD_LABELS = _by_label(
    {
        "rate_limit": "rate_limit rate_limit_exceeded rate_limit_error rate_limited resource_exhausted",
        "auth": "permission_error permission_denied",
        "overloaded": "unavailable",
        "timeout": "timeout_error deadline_exceeded",
    }
)

STATUSES: dict[int, Kind] = {
    401: "auth",
    402: "quota",
    403: "auth",
    407: "config",
    408: "timeout",
    409: "server_error",
    413: "context_overflow",
    424: "server_error",
    425: "overloaded",
    429: "rate_limit",
    451: "refused",
    498: "overloaded",
    499: "server_error",
    503: "overloaded",
    529: "overloaded",
}
STATUS_IN_WORDS = (
    r"(?:status(?: code)?|error(?: code)?|http(?:/[\d.]+)?|rejected|\"code\")[ :=(\[]{1,3}([45]\d\d)\b"
)

# Words that decide only where there is no status.
LAST_WORDS: tuple[tuple[Kind, str], ...] = (
    (
        "rate_limit",
        r"rate[ _-]?limit|too many requests|resource.{0,10}exhausted|quota.{0,200}(?:retry|per ?minute)",
    ),
    ("quota", r"quota (?:exceeded|exhausted)|exceeded your (?:current )?quota|payment required"),
    (
        "not_installed",
        r"command not found|spawn \S+ enoent|not recognized as an internal|cli (?:is )?not (?:found|inst)",
    ),
    ("spawn_failed", r"failed to spawn|spawn \S* ?e[a-z]{4,}|cannot fork|resource temporarily unavailable"),
    (
        "network",
        r"\be(?:conn(?:refused|reset|aborted)|notfound|ai_again|hostunreach|netunreach|pipe)\b|fetch failed"
        r"|connection (?:error|failed|refused|reset|closed|aborted|.{0,16}lost)"
        r"|(?:unable to|could not|cannot|"
        r"failed to) connect|network (?:error|is unreachable)|socket hang up|stream disconnected|getaddrinfo"
        r"|error sending request|(?:^|error: )terminated\b|name resolution|certificate|premature close",
    ),
    ("timeout", r"timed? ?out|etimedout|deadline exceeded|operation was aborted|zeitüberschreitung"),
    ("auth", r"unauthori[sz]ed|forbidden|invalid credentials"),
    ("overloaded", r"service (?:is )?(?:currently |temporarily )?unavailable"),
    ("server_error", r"internal (?:server )?error|server error|bad gateway|high demand|server had an error"),
    ("bad_output", r"empty response|no response|invalid stream|without a finish reason|incomplete response"),
    (
        "config",
        r"(?:unknown|unrecognized|unexpected) (?:option|argument|flag|configuration)|error loading config",
    ),
)

# Labels that say less than any status.
LAST_LABELS = _by_label(
    {
        "server_error": "server_error api_error internal internal_error internal_server_error",
        "config": """invalid_request_error invalid_request invalid_argument not_found_error not_found
            failed_precondition""",
    }
)

DAILY = r"per[ -]?day|daily|per month|monthly|\b[tr]pd\b"
ONE_MODEL = (
    r"(?:opus|sonnet|haiku|fable)(?: weekly)? limit|(?:on|for) this model|free-models-per|another model"
)
WINDOWS = (
    r"n_ctx\W{1,4}(\d+)",
    r"maximum (?:context|model|prompt) length (?:is |of )?\(?(\d+)",
    r"(\d+) maximum",
    r"tokens allowed \(?(\d+)",
    r"context (?:length|size|window|limit) (?:is |of )?(?:only )?\(?(\d+) tokens",
    r"context limit: \d+ \+ \d+ > (\d+)",
    r"\blimit:? (\d+)",
)
