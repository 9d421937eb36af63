"""Which of a provider's models suit a first panel. Only families are named here, so nothing goes stale."""

import re
from collections.abc import Mapping, Sequence

from allheard.core.recovery.fallback import is_cloud_model

_NOT_FOR_CHAT = (
    r"embed|rerank|whisper|tts|transcri|audio|speech|realtime|voxtral|orpheus|lyria|image|dall-e|sora|veo"
    r"|moderation|guard|ocr|davinci|babbage|turbo-instruct|computer-use|deep-research|robotics|banana"
    r"|\b(?:live|aqa|bge|search)\b|minilm|^(?:openai/)?(?:gpt-[\d.]+|o\d)-pro|^(?:gpt.*)?codex"
)
_VERSION = r"\d[\d.]*"
_DATE = r"(?:-\d{8})?"
_STRONG_GEMINI = r"(?:argon|pro(?:-preview)?)"
_MAKERS = {"claude": "claude", "gpt": "codex", "gemini": "gemini"}
_FAMILIES = {
    "claude": ("opus", "sonnet"),
    "gemini": ("pro", "flash"),
    "anthropic": tuple(rf"claude-{size}-\d+(?:-\d\d?)?{_DATE}" for size in ("opus", "sonnet")),
    "openai": (rf"gpt-{_VERSION}(?:-sol)?", rf"gpt-{_VERSION}-(?:astra|terra|mini)"),
    "google": (rf"gemini-{_VERSION}-{_STRONG_GEMINI}", rf"gemini-{_VERSION}-(?:carbon|flash)"),
    "openrouter": (
        rf"anthropic/claude-(?:opus|sonnet)-{_VERSION}",
        rf"openai/gpt-{_VERSION}(?:-sol)?",
        rf"google/gemini-{_VERSION}-(?:{_STRONG_GEMINI}|flash)",
        rf"deepseek/deepseek-v{_VERSION}(?:-pro)?",
        r"mistralai/mistral-(?:large|medium)[\d.-]*",
    ),
    "deepseek": (
        rf"deepseek(?:-v{_VERSION})?-(?:pro|reasoner)",
        rf"deepseek(?:-v{_VERSION})?-(?:flash|chat)",
    ),
    "groq": (r"openai/gpt-oss-1\d\db", r"qwen/.*", r"llama-.*-versatile"),
    "mistral": tuple(f"mistral-{size}-latest" for size in ("large", "medium")),
}


def chat_models(names: Sequence[str]) -> list[str]:
    usable = [name for name in dict.fromkeys(names) if name.strip() and name.isprintable()]
    return [name for name in usable if not re.search(_NOT_FOR_CHAT, name.lower())]


def suited_models(provider: str, names: Sequence[str], sizes: Mapping[str, float]) -> list[str]:
    """The newest of each known family, best first. For other providers, the largest first."""
    if provider == "codex":  # its default is the first of its catalog under another name
        return [*names[:1], *names[2:3]]
    families = [
        [name for name in names if re.fullmatch(family, name)] for family in _FAMILIES.get(provider, ())
    ]
    newest = [max(family, key=_version) for family in families if family]
    if newest:
        return newest
    # Ollama's cloud models look local, but the text would leave the machine.
    by_size = {name: sizes.get(name) or parameters_named(name) for name in names if not is_cloud_model(name)}
    largest = max(by_size.values(), default=0)
    # A far smaller model would only add noise beside the largest.
    peers = [name for name, size in by_size.items() if not 0 < size < largest / 5]
    return sorted(peers, key=lambda name: -by_size[name])


def parameters_named(name: str) -> float:
    """Billions of parameters, as in `qwen3:32b` or `134.52M`. It is 0 where the name does not tell."""
    size = re.search(r"(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([bmt])(?![a-z\d])", name.lower())
    return int(size[1] or 1) * float(size[2]) * {"m": 1e-3, "b": 1, "t": 1e3}[size[3]] if size else 0


def maker_of(model: str) -> str:
    """It is the same for one maker's models, whichever program or gateway reaches them."""
    provider, _, name = model.lower().partition("/")
    family = re.split("[^a-z]", name.rpartition("/")[2])[0]
    return provider if provider in _MAKERS.values() else _MAKERS.get(family, family)


def _version(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"(?<!\d)\d{1,3}(?!\d)", name)]
