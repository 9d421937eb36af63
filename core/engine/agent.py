"""What a coding agent may do: consult the configured panels about one folder, and never act as the human."""

import os
from hashlib import blake2s
from pathlib import Path

from allheard.core.discussion.commands import Retry
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.setup import HUMAN
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.engine.api import Engine
from allheard.core.engine.start.brief import Brief
from allheard.core.engine.start.following import LAST
from allheard.core.engine.start.preflight import Preflight
from allheard.core.errors import InputError, Refused
from allheard.core.options import offered
from allheard.core.result.stand_ins import stand_ins
from allheard.core.result.summary import Summary
from allheard.core.text import listed, one_line


class AgentAccess:
    """It sees only what agents started for this folder. Other discussions hold text from elsewhere."""

    def __init__(self, engine: Engine, folder: Path | None = None) -> None:
        self.folder = (folder or Path.cwd()).resolve()
        # Some clients start their servers in the user's home or at the root, which nobody meant to share.
        self.reads_files = folder is not None or not Path.home().resolve().is_relative_to(self.folder)
        self._engine = engine
        self._prefix = f"agent:{blake2s(os.fsencode(self.folder), digest_size=12).hexdigest()}:"

    async def start(self, asked: Brief) -> tuple[str, Preflight]:
        """Its own models, tools and limits, and accepting a partial verdict, are for the human alone."""
        if not self.reads_files and (asked.files or asked.diff is not None or asked.repo):
            raise Refused(
                f"This server was started in {self.folder}, which is no project, so it reads no files. "
                "Put the text in the question, or ask the user to start it with --folder."
            )
        for name in set(asked.follows) - {LAST}:
            await self.load(name)
        allowed = {each.name: getattr(asked, each.name) for each in offered("agent")}
        allowed["repo"] = self.reads_files and asked.repo
        brief = Brief(asked.text, asked.mode, **allowed, folder=self.folder, confined=True, origin="agent")
        self._engine.reload_settings()
        prepared = await self._engine.prepare(brief, key_prefix=self._prefix)
        preflight = self._engine.preflight(prepared)
        return await self._engine.start(prepared, key=self._prefix + os.urandom(8).hex()), preflight

    async def summaries(self) -> list[Summary]:
        """The latest first."""
        found = [summary async for _, summary in self._engine.history.keyed(self._prefix)]
        return sorted(found, key=lambda summary: -summary.updated)

    async def load(self, name: str) -> Discussion:
        if not (await self._engine.history.key_of(name)).startswith(self._prefix):
            raise InputError(
                f"No discussion {one_line(name, 40)!r} was started by an agent in this folder. "
                "`discussions` lists those that were."
            )
        return await self._engine.load(name)

    async def inbox(self) -> list[FailedQuestion]:
        ours = {summary.id for summary in await self.summaries() if summary.open_questions}
        return (
            [each for each in await self._engine.history.inbox() if each.discussion in ours] if ours else []
        )

    async def retry(self, name: str, using: str | None = None) -> str:
        """`name` is a discussion's id or a failed question's. Returns the discussion's."""
        discussion = await self.load(name.partition(".")[0])
        task = discussion.task(name) if "." in name else None
        if refusal := _needs_the_human(discussion, task):
            raise Refused(refusal)
        if using is not None:
            if task is None:
                raise Refused("A stand-in answers one failed question. Give that question's id.")
            if using not in (allowed := [each.name for each in stand_ins(discussion, task)]):
                choice = f"Choose {listed(allowed, 'or')}" if allowed else "Retry it as it is"
                raise Refused(f"{one_line(using, 80)!r} may not stand in for {task.id}. {choice}.")
        await self._engine.send(discussion.id, Retry(task.key if task else None, using))
        return discussion.id


def _needs_the_human(discussion: Discussion, task: Task | None) -> str | None:
    if discussion.stopped_by in ("budget", "deadline"):
        command = f"allheard resume {discussion.id}"
        return f"It reached its {discussion.stopped_by}. Only the user can go on: {command}"
    if discussion.ended or discussion.decision:
        return "The user has ended or decided this discussion. Start a new one that follows it."
    if task is None or task.answer:
        return None
    if task.skipped:
        return f"The user skipped {task.id}, and only the user can undo that."
    if task.seat.expert.model == HUMAN:
        return f"{task.id} waits for the user, who answers it in the allheard dashboard."
    if task.standing != "open" or task.running:
        return f"{task.id} is not waiting for a retry. Call `wait`."
    return None
