"""An agenda checked against the settings and its files. Nothing is stored or sent yet."""

import asyncio
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import blake2s, file_digest
from pathlib import Path

import msgspec

from allheard.core.agenda.file import check_output, relative
from allheard.core.agenda.items import Agenda, read_agenda
from allheard.core.agenda.steps import AgendaStep, steps_of
from allheard.core.discussion.events import LimitationNoted, SourceAdded
from allheard.core.discussion.outcome import Limitation
from allheard.core.engine.api import Engine
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.errors import InputError
from allheard.core.options import Options
from allheard.core.recovery.breaker import provider_of

_DRAFT = "This is a first draft. Other questions will be settled on it, and then it will be asked again."
_LIMITS = ("budget", "deadline")
_NEXT_FILE_OF_A_DIFF = re.compile(r"^(?=diff --git )", re.MULTILINE)


@dataclass(frozen=True)
class AgendaPlan:
    agenda: Agenda
    steps: list[AgendaStep]
    fingerprints: list[bytes]
    """Each step has one, of all that makes it another question when it changes."""
    panels: dict[Options, str]
    """A digest of who is asked, and by which rules, for each set of options."""
    outputs: dict[str, Path]
    own_files: set[str]
    """The agenda and its outputs, by the names that they would have as sources."""
    samples: dict[tuple[str | None, tuple[str, ...]], AgendaStep]
    """The largest step of each panel stands for the others in what is said before the start."""

    @property
    def key_prefix(self) -> str:
        """By the file's name alone, so that a folder can be moved or cloned without being asked again."""
        return f"agenda:{short_digest(self.agenda.path.name)}:"

    def retake_fingerprint(self, number: int, prepared: Prepared) -> None:
        """A step's files may change while it waits, and its verdict is on them as they were sent."""
        evidence, _ = _digest_of_evidence(prepared, self)
        self.fingerprints[number] = _fingerprint(self.steps[number], evidence)


def short_digest(text: str) -> str:
    return blake2s(os.fsencode(text), digest_size=6).hexdigest()


def panel_of(step: AgendaStep) -> tuple[str | None, tuple[str, ...]]:
    return step.item.options.panel, tuple(step.item.options.models)


async def plan_agenda(engine: Engine, path: Path) -> AgendaPlan:
    """It raises `InputError` for all that can be refused."""
    agenda = await asyncio.to_thread(read_agenda, path)
    plan = AgendaPlan(agenda, await asyncio.to_thread(steps_of, agenda), [], {}, {}, set(), {})
    for item in agenda.items:
        if item.output is not None and item.output not in plan.outputs:
            try:
                plan.outputs[item.output] = check_output(item.output, agenda.path)
            except InputError as error:
                raise agenda.mistake(item, error) from None
    plan.own_files.update(
        relative(each, agenda.path.parent) for each in (agenda.path, *plan.outputs.values())
    )
    checked: dict[Options, tuple[bytes, int]] = {}
    largest: dict[object, int] = {}
    for number, step in enumerate(plan.steps):
        if (options := step.item.options) not in checked:
            prepared = await prepare_step(engine, agenda, step, [])
            plan.panels[options] = _digest_of_panel(engine, prepared)
            checked[options] = _digest_of_evidence(prepared, plan)
        evidence, size = checked[options]
        plan.fingerprints.append(_fingerprint(step, evidence))
        size += len(step.item.question)
        if size > largest.get(panel := panel_of(step), -1):
            plan.samples[panel], largest[panel] = step, size
        if number % 500 == 0:
            await asyncio.sleep(0)
    return plan


async def prepare_step(engine: Engine, agenda: Agenda, step: AgendaStep, follows: list[str]) -> Prepared:
    question, draft = step.item.question, step.version == "draft"
    brief = Brief(
        f"{question.strip()}\n\n{_DRAFT}" if draft else question,
        **step.item.options.given(),
        follows=follows,
        title=f"Draft: {question}" if draft else None,
        folder=agenda.path.parent,
        origin="agenda",
    )
    try:
        prepared = await engine.prepare(brief)
    except InputError as error:
        raise agenda.mistake(step.item, error) from None
    if step.split is None:
        return prepared
    sentence = step.split.sentence + (
        "" if step.version == "only" else f" This is the {step.version} version."
    )
    noted = LimitationNoted(engine.now(), Limitation(None, engine.redactor.content(sentence)[0]))
    return replace(prepared, events=(*prepared.events, noted))


def _fingerprint(step: AgendaStep, evidence: bytes) -> bytes:
    # A higher limit lets an item go on. It does not make it another question.
    asked = {name: value for name, value in step.item.options.given().items() if name not in _LIMITS}
    identity = (step.item.id, step.item.question.strip(), step.version, asked, evidence)
    return blake2s(msgspec.json.encode(identity), digest_size=16).digest()


def _digest_of_panel(engine: Engine, prepared: Prepared) -> str:
    experts = [seat.expert for seat in prepared.setup.seats]
    providers = [engine.settings.providers.get(provider_of(expert.model)) for expert in experts]
    reached_by = [each and (each.kind, each.base_url, each.command) for each in providers]
    return short_digest(ascii((experts, reached_by, prepared.setup.rules)))


def _digest_of_evidence(prepared: Prepared, plan: AgendaPlan) -> tuple[bytes, int]:
    """It gives the size too. The agenda and its outputs do not count, or each run would change the items."""
    digest, size, own_files = blake2s(digest_size=16), 0, plan.own_files
    for source in prepared.events:
        if not isinstance(source, SourceAdded) or source.text is None:
            continue
        size += len(source.text)
        if source.kind == "diff":
            ends = tuple(f"/{name}" for name in own_files)
            patches = _NEXT_FILE_OF_A_DIFF.split(source.text)
            kept = [each for each in patches if not each.partition("\n")[0].endswith(ends)]
        else:
            kept = [] if source.name in own_files else [source.name, source.text]
        for text in kept:
            digest.update(text.encode(errors="replace") + b"\0")
    if repository := prepared.setup.repository:  # A verdict on other code is no verdict on this.
        digest.update(repository.revision.encode())
    for unread in prepared.setup.unread:
        digest.update(os.fsencode(unread.path) + _digest_of_unread(plan.agenda.path.parent, unread.path))
    return digest.digest(), size


def _digest_of_unread(folder: Path, name: str) -> bytes:
    """The panel is sent the same text when such a file changes, but the user accepted only what it was."""
    from allheard.core.evidence.exclusions import repository_of

    path = (repository_of(folder) or folder) / name
    with suppress(OSError, ValueError):
        if path.is_symlink():
            return os.fsencode(os.readlink(path))
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "blake2s").digest()
    return b""
