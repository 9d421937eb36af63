"""Choosing a role, and a model for it."""

from collections.abc import Iterable, Mapping

from textual.content import Content

from allheard.core.surface import roles, search_roles
from allheard.core.text import one_line
from allheard.tui.dashboard.dialogs import Candidate, Pick


def role_picker(seated: Iterable[str], experts: Mapping[str, str] = {}) -> Pick[str]:
    """`experts` are the user's own, each with its model. They come before the roles."""
    taken = {*seated, *experts}

    def rows(words: str) -> list[Candidate[str]]:
        own = [
            Candidate(name, Content.assemble(f"{name:<24} ", (f"yours, on {one_line(model)}", "$text-muted")))
            for name, model in experts.items()
            if words.lower() in name.lower()
        ]
        return own + [
            Candidate(
                role.name,
                Content.assemble(
                    f"{role.name:<24} ", (one_line(role.prompt.removeprefix("You are ")), "$text-muted")
                ),
            )
            for role in search_roles(words)
            if role.name not in taken
        ]

    hint = f"These are the common ones. Type to search all {len(roles())}."
    return Pick("Choose a role", rows=rows, placeholder=hint, nothing="No free role matches.")


def model_row(model: str, is_known: bool) -> Content:
    return Content.assemble(one_line(model), ("" if is_known else "  not in the list", "$text-warning"))


def model_picker(role: str, models: Iterable[str]) -> Pick[str]:
    known = list(dict.fromkeys(models))

    def rows(typed: str) -> list[Candidate[str]]:
        words = typed.lower().split()
        found = [model for model in known if all(word in model.lower() for word in words)]
        # "llama" means that model, and not all of Ollama's.
        found.sort(key=lambda model: -sum(word in model.lower().partition("/")[2] for word in words))
        another = [typed] if "/" in typed and len(words) == 1 and typed not in known else []
        return [Candidate(model, model_row(model, model in found)) for model in (*found, *another)]

    hint = "Type to search, or name any PROVIDER/MODEL."
    return Pick(f"Choose a model for {role}", rows=rows, placeholder=hint, nothing="Write PROVIDER/MODEL.")
