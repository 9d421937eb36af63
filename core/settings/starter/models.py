"""Which of a provider's models suit a first panel. Only families are named here, so nothing goes stale."""

import re
from collections.abc import Sequence

from allheard.core.recovery.fallback import is_cloud_model

_NOT_FOR_CHAT = (
    r"embed|rerank|whisper|tts|transcri|audio|speech|realtime|voxtral|orpheus|lyria|image|dall-e|sora|veo"
    r"|moderation|guard|ocr|davinci|babbage|turbo-instruct|computer-use|deep-research|robotics|banana"
    r"|\b(?:live|aqa|bge|search)\b|minilm|^(?:openai/)?(?:gpt-[\d.]+|o\d)-pro|^(?:gpt.*)?codex"
)
_VERSION = r"\d[\d.]*"
_DATE = r"(?:-\d{8})?"
_FAMILIES = {
    "claude": ("sonnet", "opus", "haiku"),
    "gemini": ("flash", "pro"),
    "anthropic": tuple(rf"claude-{size}-\d+(?:-\d\d?)?{_DATE}" for size in ("sonnet", "opus", "haiku")),
    "openai": (rf"gpt-{_VERSION}(?:-sol)?", rf"gpt-{_VERSION}-(?:mini|terra|luna)"),
    "google": (rf"gemini-{_VERSION}-flash", rf"gemini-{_VERSION}-pro(?:-preview)?"),
    "openrouter": (
        rf"anthropic/claude-sonnet-{_VERSION}",
        rf"openai/gpt-{_VERSION}(?:-sol)?",
        rf"google/gemini-{_VERSION}-flash",
        rf"deepseek/deepseek-v{_VERSION}(?:-pro)?",
        r"mistralai/mistral-(?:large|medium)[\d.-]*",
    ),
    "groq": (r"openai/gpt-oss-1\d\db", r"qwen/.*", r"llama-.*-versatile"),
    "mistral": tuple(f"mistral-{size}-latest" for size in ("large", "medium", "small")),
}


def chat_models(names: Sequence[str]) -> list[str]:
    usable = [name for name in dict.fromkeys(names) if name.strip() and name.isprintable()]
    return [name for name in usable if not re.search(_NOT_FOR_CHAT, name.lower())]


def suited_models(provider: str, names: Sequence[str]) -> list[str]:
    """The newest of each known family, best first. For other providers, all in their own order."""
    if provider == "codex":  # its default is the first of its catalog under another name
        return [*names[:1], *names[2:]]
    families = [
        [name for name in names if re.fullmatch(family, name)] for family in _FAMILIES.get(provider, ())
    ]
    newest = [max(family, key=_version) for family in families if family]
    # Ollama's cloud models look local, but the text would leave the machine.
    return newest or [name for name in names if not is_cloud_model(name)]


def _version(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"(?<!\d)\d{1,3}(?!\d)", name)]
