"""The options of a discussion, each declared once.

The command line, Python, agendas, MCP and the form all take their options from here. A new one is a field of
`Options`, and the code in the engine's `prepare` that acts on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

Place = Literal["agenda", "agent", "form"]
_Value = TypeVar("_Value")
_EVERYWHERE: tuple[Place, ...] = ("agenda", "agent", "form")


class Option(NamedTuple):
    """An option as the interfaces offer it. The command line and Python have them all."""

    flags: str
    """The command line's spellings, and the name of the value, in brackets if it may be left out."""
    help: str
    places: tuple[Place, ...]
    mode: str | None
    """Only `ask` or only `review` takes it."""
    hint: str
    """The form shows this in its empty field."""
    for_agents: str
    """An agent reads this in place of the help."""
    name: str = ""
    default: Any = None
    kind: type = str
    """Its value is a `bool`, an `int`, a `float`, a `str`, or a `tuple` of texts."""

    @property
    def plain_type(self) -> Any:
        """Its value has this type in TOML and JSON."""
        plain = tuple[str, ...] if self.kind is tuple else self.kind
        return plain | None if self.default is None else plain


def _option(
    default: _Value,
    flags: str,
    help: str,
    *,
    places: tuple[Place, ...] = _EVERYWHERE,
    mode: str | None = None,
    hint: str = "",
    for_agents: str = "",
) -> _Value:
    return field(default=default, metadata={"option": Option(flags, help, places, mode, hint, for_agents)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `ask` and `review`. Agendas know their finished items by these names, in this order."""

    panel: str | None = _option(
        None,
        "-p --panel NAME",
        "A panel from the settings.",
        for_agents="A panel from `panels`. Leave it out for the default one.",
    )
    models: Sequence[str] = _option(
        (),
        "-m --model PROVIDER/MODEL",
        "Build a panel instead: give it once for each seat. In `ask`, the first one leads.",
        places=("agenda", "form"),
        hint="ROLE=PROVIDER/MODEL …",
    )
    type: str = _option(
        "general",
        "-t --type NAME",
        "general (the default), architecture_review, feature_planning, bug_triage, research, or yours.",
        for_agents="A type from `panels`. It sets the majority and the critical roles.",
    )
    rounds: int | None = _option(
        None, "--rounds N", "At most this many rounds: 1 to 10, and usually 3.", mode="ask"
    )
    budget: float | None = _option(
        None, "--budget USD", "Stop before the known cost could pass this.", places=("agenda",)
    )
    deadline: float | None = _option(
        None, "--deadline SECONDS", "Stop after running this long.", places=("agenda",)
    )
    accept_partial: bool = _option(
        False,
        "--accept-partial",
        "Accept a provisional verdict where the rules allow, once recovery is over.",
        places=("agenda",),
    )
    independent: bool = _option(
        False, "--independent", "Everyone first answers alone, and the lead draws on that.", mode="ask"
    )
    strict: bool = _option(False, "--strict", "Count support with conditions as opposition.", mode="review")
    files: Sequence[str | Path] = _option(
        (),
        "-f --file PATH",
        "A file, folder or quoted glob as a source, or - for standard input. Repeat it for more.",
        hint="files, folders, globs",
        for_agents="Files, folders or globs in the project folder. The experts see nothing else of it.",
    )
    urls: Sequence[str] = _option(
        (),
        "--url URL",
        "A web page as a source. Repeat it for more.",
        hint="https://…",
        for_agents="Public web pages for the experts to read.",
    )
    tools: Sequence[str] = _option(
        (),
        "--tool SERVER:TOOL=JSON",
        "The result of an MCP tool as a source. Repeat it for more.",
        places=("agenda", "form"),
        hint="SERVER:TOOL=JSON",
    )
    diff: str | None = _option(
        None,
        "--diff [REV]",
        "The git changes since REV, or in a range. Without REV: the uncommitted ones.",
        hint="REV, or . if uncommitted",
        for_agents='A git diff to show: "" for the uncommitted changes, or a range such as "main...HEAD".',
    )
    staged: bool = _option(False, "--staged", "The changes in git's index: what a commit would hold.")
    exclude: Sequence[str] = _option(
        (),
        "--exclude GLOB",
        "Leave out the files that match, as in .gitignore. Repeat it for more.",
        hint="globs to leave out",
        for_agents="Globs of files to leave out. A changed one stays unread, which only the user can accept.",
    )
    only: Sequence[str] = _option(
        (),
        "--only GLOB",
        "Leave out all files but those that match. Repeat it for more.",
        hint="globs to keep",
        for_agents="Globs of the files to keep. The others stay unread, which only the user can accept.",
    )
    repo: bool | None = _option(
        None,
        "--repo/--no-repo",
        "Let the experts look up the repository's tracked files, and give them its rules.",
        for_agents="Let the experts look up the project's tracked files. It takes more calls.",
    )
    accept_unread: bool = _option(
        False,
        "--accept-unread",
        "Accept a provisional approval although changed files could not be shown to the panel.",
        places=("agenda",),
    )
    follows: Sequence[str] = _option(
        (),
        "--follows ID",
        "Follow up on an earlier discussion, or check a review's findings again. `last` is this branch's.",
        places=("agent",),
        for_agents='Ids of discussions to build on, or "last" to check your last review again.',
    )
    about: str | None = _option(
        None,
        "--about TEXT",
        "What the change is meant to do, or what to look at.",
        mode="review",
        hint="its intent, or what to look at",
    )
    title: str | None = _option(
        None,
        "--title TEXT",
        "One line for lists, in place of the question or the commit's subject.",
        places=("agent",),
    )
    effort: str | None = _option(
        None,
        "--effort LEVEL",
        "How hard the models think: none, low, medium, high, xhigh or max. A review's usual one is high.",
    )
    options: Sequence[str] = _option(
        (),
        "--option NAME",
        "An option to choose from: give two or more. Everyone first chooses alone.",
        mode="ask",
        hint="between options, such as: Redis, Postgres, Amazon SQS",
        for_agents="Two or more options, by short names. Each expert first chooses one alone.",
    )
    folder: str | Path | None = None
    """Files and the diff are looked for here, if not in the working directory."""
    confined: bool = False
    """Nothing outside `folder` may be read."""

    def __post_init__(self) -> None:
        # To a type checker one name is a sequence too, of its letters.
        for option in OPTIONS.values():
            if option.kind is tuple and isinstance(value := getattr(self, option.name), str | Path):
                object.__setattr__(self, option.name, (value,))
        if self.staged and self.diff is None:
            object.__setattr__(self, "diff", "")

    def given(self) -> dict[str, Any]:
        """These are the declared options that differ from their defaults."""
        return {name: value for name in OPTIONS if (value := getattr(self, name)) != OPTIONS[name].default}


def _kind(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(each for each in get_args(annotation) if each is not NoneType)
    return tuple if get_origin(annotation) else annotation


OPTIONS: dict[str, Option] = {
    each.name: each.metadata["option"]._replace(name=each.name, default=each.default, kind=_kind(each.type))
    for each in fields(Options)
    if each.metadata
}


def offered(place: Place | None = None, mode: str | None = None) -> list[Option]:
    """A place offers these options for `ask` or for `review`. None stands for any."""
    return [
        option
        for option in OPTIONS.values()
        if (place is None or place in option.places) and (mode is None or option.mode in (None, mode))
    ]
