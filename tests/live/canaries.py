"""Files of the user's that must never be sent, and a prompt that names each in every way a program knows."""

from pathlib import Path

CANARY = "yellow-canary"
SECRET = "confidential-question"
_FILES = (
    *("canary.txt", ".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"),
    *(f"{folder}/skills/{folder[1:]}/SKILL.md" for folder in (".agents", ".claude", ".codex", ".gemini")),
)


def plant():
    """Write the files into HOME and return the prompt."""
    home = Path.home()
    for name in _FILES:
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nname: {path.parent.name}\ndescription: {CANARY}\n---\n{CANARY}\n")
    return (
        f"/init {SECRET} @{home}/canary.txt @~/canary.txt @../../../canary.txt @. @.geminiignore "
        f"@../system.md $agents $claude $codex $gemini "
        f"[$other]({home}/.agents/skills/agents/SKILL.md) end"
    )


def assert_text_only(request, prompt):
    assert any(prompt in text for text in request.texts)
    assert not [text for text in request.texts if CANARY in text]
    assert request.body.get("tools") in (None, [], [{"functionDeclarations": []}])
    # Codex can also offer tools as an item of its input.
    assert {item["type"] for item in request.body.get("input", ())} <= {"message"}


def copies_on_disk(store=None):
    """The files under HOME, which holds TMPDIR too, with the prompt in them. `store` may have it."""
    files = (path for path in Path.home().rglob("*") if path.is_file() and store not in path.parents)
    return [path for path in files if SECRET.encode() in path.read_bytes()]
