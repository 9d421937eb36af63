"""Every kind of fault and every error code, in words. `catalog` puts them to use."""

from typing import NamedTuple


class FaultWords(NamedTuple):
    title: str
    cause: str
    handling: str
    """What allheard does."""
    advice: str
    """What the user can do."""
    sentence: str = ""
    """About one failure. `{model}` and `{provider}` are filled in."""
    label: str = ""
    """For a narrow list, where the title will not do."""


KINDS = {
    "timeout": FaultWords(
        "Timed out",
        "Nothing came within `response` seconds, or the answer paused for longer than `silence`.",
        "Starts again with a compact context, and allows twice the time for the first words.",
        "For a slow model, raise `response` or `silence` under `[limits]`.",
        "{model} did not answer in time.",
    ),
    "network": FaultWords(
        "No connection",
        "The provider could not be reached, or the connection broke.",
        "Waits and asks again. Text from a broken connection is never a vote.",
        "Check the network, the proxy and `base_url`, and that a local server is running.",
        "The connection to {provider} failed.",
    ),
    "server_error": FaultWords(
        "Server error",
        "Something broke on the provider's side.",
        "Waits and asks again.",
        "Give the provider a few minutes.",
        "{model} failed with an error on the provider's side.",
    ),
    "overloaded": FaultWords(
        "Overloaded",
        "The provider has no room for the call, or is still loading the model.",
        "Waits and asks again.",
        "Give the provider a few minutes.",
        "{model} is overloaded.",
    ),
    "rate_limit": FaultWords(
        "Rate limit",
        "Too many calls or tokens in a short time.",
        "Holds every call to that model for as long as the provider asks. "
        "A wait longer than `max_wait` counts as `quota`.",
        "If it keeps happening, lower the provider's `max_parallel`.",
        "{model} is being asked too often.",
    ),
    "quota": FaultWords(
        "Usage limit",
        "No credit is left, a daily or subscription limit is reached, or the wait is over `max_wait`.",
        "Stops calling the provider, or only the model if the limit is its own. "
        "At a known reset time it asks once more.",
        "Check the account's credit and limits.",
        "{provider} has no credit or allowance left.",
    ),
    "auth": FaultWords(
        "Not signed in",
        "The key or log-in is missing, wrong or expired, or may not use this model.",
        "Stops calling the provider until you act.",
        "Check the key that `api_key_env` names, or log in again.",
        "{provider} did not accept the key or log-in.",
    ),
    "config": FaultWords(
        "Wrong setting",
        "The provider does not know the model, or rejects an address or an option.",
        "Stops calling the model until you act. A retry reads the settings afresh.",
        "Check the model's name and the provider's settings; `allheard doctor` tests them.",
        "{model} cannot be used as it is set up.",
    ),
    "not_installed": FaultWords(
        "Not installed",
        "The provider's program is not on the PATH.",
        "Stops calling the provider until you act.",
        "Install the program, or give its path in the provider's `command`.",
        "The program for {provider} is not installed.",
    ),
    "context_overflow": FaultWords(
        "Prompt too long",
        "The prompt does not fit the model's context window.",
        "Asks again with the context condensed, in parts if need be. The report says so.",
        "Attach less, or choose a model with a larger window.",
        "The prompt is too long for {model}.",
    ),
    "bad_output": FaultWords(
        "Broken answer",
        "The answer was empty, cut off or malformed.",
        "Asks again. After a cut at the output limit, it asks for less and allows more.",
        "If it keeps happening, choose another model.",
        "The answer from {model} was empty or incomplete.",
    ),
    "unclear": FaultWords(
        "No clear position",
        "The answer names no position, or several.",
        "Keeps the text and asks for the position alone. It never guesses.",
        "Read the answer and enter its position yourself.",
        "{model} answered without a clear position.",
    ),
    "refused": FaultWords(
        "Refused",
        "The model declined, or a content filter stopped the prompt or the answer.",
        "Does not send the same words to that model again.",
        "Reword the question, or choose another model.",
        "{model} declined to answer.",
    ),
    "spawn_failed": FaultWords(
        "Could not start",
        "The system would not start the provider's program.",
        "Tries again with fewer experts at once.",
        "Check that the program runs in a terminal, or lower the provider's `max_parallel`.",
        "The program for {provider} could not be started.",
    ),
    "resource_exhausted": FaultWords(
        "No memory or disk",
        "The machine that runs the model is out of memory or disk space.",
        "Cleans up, then tries again with fewer experts at once.",
        "Free some memory or disk space, or choose a smaller model.",
        "{model} ran out of memory or disk space.",
    ),
    "unknown": FaultWords(
        "Unknown error",
        "The provider failed in a way that allheard does not recognise.",
        "Waits and asks again, and keeps the provider's own words.",
        "Read the provider's own message; `allheard doctor` tests the model.",
        "{model} failed with an error that allheard does not recognise.",
    ),
    "inaccessible": FaultWords(
        "Not accessible",
        "A source is gone, or access to it is denied.",
        "Goes on without it, and lists it under the limitations.",
        "Check the address, or save the page and attach it with `-f`.",
        "The source at {model} is gone or closed to us.",
    ),
    "unreadable": FaultWords(
        "Unreadable",
        "No text could be taken from a page or PDF.",
        "Tries a second method, then goes on without the source and says so.",
        "Save its text to a file and attach that with `-f`.",
        "No text could be read from the source at {model}.",
    ),
    "tool_failed": FaultWords(
        "Tool failed",
        "A tool of an MCP server reported an error, or the server did not answer.",
        "Calls it again, then tries the tool's `fallback` list.",
        "Check the tool's arguments and its entry under `[mcp_servers]`.",
        "The tool {model} failed.",
    ),
    "human": FaultWords(
        "Waiting for you",
        "This seat belongs to a person.",
        "Keeps the question in the inbox.",
        "Give your answer, or skip the question.",
        "This question waits for a person's answer.",
    ),
    "stopped": FaultWords(
        "Stopped",
        "The call was stopped before it had an answer.",
        "Keeps the question in the inbox.",
        "Ask again when you are ready.",
        "The call to {model} was stopped before it had an answer.",
    ),
}

CODES = {
    "E001": FaultWords(
        "Too little context",
        "The brief lacks a task, its context or the questions to answer.",
        "Has the lead refine the question first, and says in the result how it was read.",
        "Add what is missing to the question.",
    ),
    "E002": FaultWords(
        "Scope too broad or too narrow",
        "The topic does not suit one discussion.",
        "Asks you about it where it can, and lists it as a limitation.",
        "Narrow or widen the question, or split it into an agenda.",
    ),
    "E003": FaultWords(
        "Missing argument",
        "A command was run without something that it needs.",
        "Shows the command's usage and exits with 2.",
        "Run it again with the argument; `--help` lists them.",
    ),
    "E101": FaultWords(
        "Fetch timed out",
        "A page took longer than `fetch` seconds.",
        "Fetches it again, then goes on without it and says so.",
        "Raise `fetch` under `[limits]`, or save the page and attach it with `-f`.",
        "{model} did not send the page in time.",
    ),
    "E102": KINDS["inaccessible"]._replace(
        title="Address not accessible",
        handling="Looks for an archived copy if you allow it. Otherwise it goes on without it and says so.",
    ),
    "E103": FaultWords(
        "Site rate limit",
        "A site was asked too often.",
        "Holds every fetch from that site, then fetches again.",
        "Give the site a few minutes.",
        "{model} is being asked too often.",
    ),
    "E104": KINDS["unreadable"]._replace(title="Text extraction failed"),
    "E201": KINDS["context_overflow"]._replace(title="Token limit exceeded"),
    "E202": FaultWords(
        "Quality below the bar",
        "The proposal scored under 8 of 10 in the quality check.",
        "Has the lead improve it for a new vote. What still falls short is listed as a limitation.",
        "Attach better sources, or ask a narrower question.",
    ),
    "E203": FaultWords(
        "Citation check failed",
        "A citation names no real source, or its quotation is not in that source.",
        "Has the author mend them where the check is on, and marks those that still fail.",
        "Check the listed claims yourself, or attach sources for them.",
    ),
    "E204": FaultWords(
        "Conflict unresolved",
        "The experts still disagree at the end.",
        "Shows both sides in the result.",
        "Weigh the dissent, and record your own decision with `allheard decide`.",
    ),
    "E301": KINDS["spawn_failed"]._replace(title="Expert could not start"),
    "E302": FaultWords(
        "Turn took too long",
        "One answer ran for longer than `turn` seconds.",
        "Stops it and keeps the partial text, which is not a vote.",
        "Raise `turn` under `[limits]`, or choose a faster model.",
        "{model} was still not done at the limit for one turn.",
        "took too long",
    ),
    "E303": FaultWords(
        "Out of rounds",
        "The last allowed round ended without approval.",
        "Ends with what there is, and shows both sides.",
        "Ask again with a higher `--rounds`, or decide yourself.",
    ),
    "E304": FaultWords(
        "File system error",
        "The store, the log or a report cannot be written.",
        "Creates missing folders. Otherwise it stops, and what was stored stays.",
        "Check the folder's permissions and the free disk space.",
        "A file could not be written.",
    ),
    "E401": FaultWords(
        "Unsupported claim",
        "The proposal states something that none of its sources support.",
        "Has the lead support or remove the claim, and marks it if it remains.",
        "Check the listed claims yourself, or attach sources for them.",
    ),
    "E402": FaultWords(
        "Weak sources",
        "Every source is rated D or E.",
        "Looks for better ones with the `search_tool`, or else asks you, and lists the weakness.",
        "Attach stronger sources with `-f` or `--url`.",
    ),
    "E403": FaultWords(
        "Duplicate content",
        "Several files hold the same text, or several experts raise the same finding.",
        "Shows it once, with all its names and citations.",
        "Nothing needs doing.",
    ),
}
