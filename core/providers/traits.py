"""What a model's name tells about how to call it. What the table lacks is learned from errors."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from allheard.core.effort import EFFORTS, Effort

PLAIN_OUTPUT = 16_384
REASONING_OUTPUT = 32_000
"""Reasoning counts against the output limit, and OpenAI advises at least 25,000 tokens for the two."""


class Traits(NamedTuple):
    maker: str | None = None
    """Its id in the price library. None is a model that we do not know."""
    efforts: tuple[Effort, ...] = ()
    most_output: int | None = None
    thinks: Literal["unasked", "when_asked", "by_budget"] = "unasked"
    """Claude's generations differ in how thinking is switched on."""
    hides_reasoning: bool = False
    takes_temperature: bool = True
    cache_marks: Literal["anthropic", "openai"] | None = None
    """It caches only up to a mark, in this vendor's form."""
    responses_only: bool = False


def _levels(lowest: Effort, highest: Effort) -> tuple[Effort, ...]:
    return EFFORTS[EFFORTS.index(lowest) : EFFORTS.index(highest) + 1]


_CLAUDE = Traits(
    "anthropic", _levels("low", "max"), 128_000, takes_temperature=False, cache_marks="anthropic"
)
_CLAUDE_4 = _CLAUDE._replace(efforts=EFFORTS, thinks="when_asked")
_CLAUDE_4_5 = Traits("anthropic", _levels("none", "high"), 64_000, "by_budget", cache_marks="anthropic")
_GPT = Traits("openai", _levels("low", "high"), 128_000, hides_reasoning=True, takes_temperature=False)
_GPT_5_2 = _GPT._replace(efforts=_levels("none", "xhigh"), takes_temperature=True)
_GPT_6 = _GPT._replace(efforts=_levels("low", "xhigh"), cache_marks="openai")
_GEMINI = Traits("google", _levels("low", "high"), 65_536, hides_reasoning=True)

# The first match decides. A version that is newer than the table is taken to be like the newest.
_BY_NAME = (
    (r"claude-3[.-]7|claude-(?:sonnet|haiku)-4(?![.-][6-9])|claude-opus-4[.-]5", _CLAUDE_4_5),
    (r"claude-[23]", Traits("anthropic", most_output=8_192, cache_marks="anthropic")),
    (r"claude-opus-4(?![.-][6-9])", _CLAUDE_4_5._replace(most_output=32_000)),
    (
        r"claude-\w+-4[.-]6",
        _CLAUDE_4._replace(efforts=(*_levels("none", "high"), "max"), takes_temperature=True),
    ),
    (r"claude-\w+-4", _CLAUDE_4),
    (r"claude-", _CLAUDE),
    (r"gpt-oss", Traits("groq", _levels("low", "high"), 65_536)),
    (r"gpt-4\.1", Traits("openai", most_output=32_768)),
    (r"gpt-4o|gpt-.*-chat", Traits("openai", most_output=16_384)),
    (r"gpt-[34]", Traits("openai", most_output=4_096)),
    (r"gpt-5-pro", _GPT._replace(efforts=("high",))),
    (r"gpt-5\.\d-pro", _GPT._replace(efforts=_levels("medium", "xhigh"))),
    (r"gpt-5(?!\.)|gpt-5\.\d-codex", _GPT),
    (r"gpt-5\.1", _GPT_5_2._replace(efforts=_levels("none", "high"))),
    (r"gpt-5\.[2-5]", _GPT_5_2),
    (r"gpt-5", _GPT_5_2._replace(cache_marks="openai")),
    (r"gpt-(?:[6-9]|daybreak|rosalind)", _GPT_6),
    (r"(?:^|/)o[134](?:-|$)", _GPT._replace(most_output=100_000)),
    (r"gemini-(?:1|2\.0)", Traits("google", most_output=8_192)),
    (r"gemini-", _GEMINI),
    (r"deepseek-(?:v[4-9]|flash|pro|reasoner)", Traits("deepseek", ("low", "high", "max"), 384_000)),
    (r"(?:^|/)qwen3\.[89]-27b", Traits("groq", _levels("none", "high"), 16_384)),
)
_RESPONSES_ONLY = r"-(?:pro|codex|cyber|deep-research|law|healthcare)\b|daybreak|rosalind"


@lru_cache(maxsize=256)
def traits_of(model: str) -> Traits:
    """Gateways put their own words around a name, as in `us.anthropic.claude-opus-5-6`."""
    name = model.lower()
    traits = next((traits for pattern, traits in _BY_NAME if re.search(pattern, name)), Traits())
    return traits._replace(responses_only=traits.maker == "openai" and bool(re.search(_RESPONSES_ONLY, name)))


def usual_output(model: str, effort: Effort | None) -> int:
    """The output limit in tokens, where the settings give none."""
    traits = traits_of(model)
    if traits.maker and not traits.efforts:
        return PLAIN_OUTPUT
    return REASONING_OUTPUT * (2 if effort in ("xhigh", "max") or traits.maker == "deepseek" else 1)
