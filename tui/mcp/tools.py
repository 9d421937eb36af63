"""The tools. Their docstrings and descriptions are all that an agent knows of them."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from allheard.core.discussion.verdict import verdict_of
from allheard.core.engine.agent import AgentAccess
from allheard.core.engine.api import Engine
from allheard.core.engine.start.brief import Brief
from allheard.core.settings.panels import panel_names, seats_for
from allheard.core.settings.types import type_names
from allheard.tui.mcp.results import Result, listing_of, progress_of, question_of, result_of

LONGEST_WAIT = 50
"""Clients commonly give up on a call after 60 seconds."""
_LISTED = 50

Id = Annotated[str, Field(description="The id that `ask` or `review` returned.")]
Files = Annotated[
    tuple[str, ...],
    Field(description="Files, folders or globs in the project folder. The experts see nothing else of it."),
]
Diff = Annotated[
    str | None,
    Field(
        description='A git diff to show: "" for the uncommitted changes, or a range such as "main...HEAD".'
    ),
]
Urls = Annotated[tuple[str, ...], Field(description="Public web pages for the experts to read.")]
Panel = Annotated[str | None, Field(description="A panel from `panels`. Leave it out for the default one.")]
Type = Annotated[str, Field(description="A type from `panels`. It sets the majority and the critical roles.")]
Follows = Annotated[tuple[str, ...], Field(description="Ids of earlier discussions that this one builds on.")]


class Tools:
    def __init__(self, engine: Engine, access: AgentAccess) -> None:
        self._engine, self._access = engine, access

    async def ask(
        self,
        question: Annotated[str, Field(description="One decision, with its constraints and the options.")],
        files: Files = (),
        diff: Diff = None,
        urls: Urls = (),
        panel: Panel = None,
        type: Type = "general",
        rounds: Annotated[int | None, Field(description="The most rounds to hold. Usually 3.")] = None,
        independent: Annotated[bool, Field(description="Everyone first answers alone.")] = False,
        follows: Follows = (),
    ) -> Result:
        """Put an open question to a panel of AI experts: a lead proposes, the others vote, the lead revises.

        Use it for a design choice or a hard bug where a second opinion is worth minutes and some money. The
        experts cannot see your conversation or open files, so write a question that stands alone and name the
        files. The vote is on the lead's answer. To have your own plan or diff judged, use `review`.
        Returns an id at once. Then call `wait`.
        """
        brief = Brief(question, panel=panel, type=type, rounds=rounds, independent=independent)
        return await self._start(replace(brief, files=files, diff=diff, urls=urls, follows=follows))

    async def review(
        self,
        text: Annotated[str, Field(description="The plan or text to vote on. Empty to vote on `diff`.")] = "",
        diff: Diff = None,
        files: Files = (),
        urls: Urls = (),
        panel: Panel = None,
        type: Type = "general",
        strict: Annotated[bool, Field(description="Support with conditions counts as opposition.")] = False,
        follows: Follows = (),
    ) -> Result:
        """Put your own plan, text or git diff to the panel's vote, unchanged, in one round.

        Use it before a risky commit or merge: `diff=""` reviews the uncommitted changes, and `files` adds
        what is needed to understand them. Returns an id at once. Then call `wait`.
        """
        brief = Brief(text, "review", panel=panel, type=type, strict=strict)
        return await self._start(replace(brief, files=files, diff=diff, urls=urls, follows=follows))

    async def wait(
        self,
        id: Id,
        context: Context,
        seconds: Annotated[float, Field(ge=0, description=f"At most {LONGEST_WAIT} are waited.")] = 25,
        for_user: Annotated[
            bool, Field(description="Wait on past an incomplete verdict, until the user has resolved it.")
        ] = False,
    ) -> Result:
        """Wait briefly for a discussion, and get its verdict once it has one.

        A discussion takes minutes. While `state` is "running", call this again, or work on something else
        meanwhile. Waiting costs nothing. Never start the same question again because it is slow.
        """
        discussion, told = await self._access.load(id), None
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, LONGEST_WAIT)):
                async for update in self._engine.follow(id, text=False):
                    discussion = update.discussion
                    if told != (told := progress_of(discussion)):
                        await context.report_progress(discussion.seq, message=told)
                    unresolved = for_user and verdict_of(discussion).decision == "incomplete"
                    if discussion.state != "running" and not unresolved:
                        break
        return result_of(discussion)

    async def verdict(
        self, id: Id, full: Annotated[bool, Field(description="Add each voter's whole answer.")] = False
    ) -> Result:
        """Read a discussion's verdict, proposal, votes and gaps, without waiting.

        `verdict.decision` is "approved", "rejected" or "incomplete". Incomplete means that experts who could
        change the outcome were not heard: never report it as approval. Always pass `gaps` on to the user.
        """
        return result_of(await self._access.load(id), full=full)

    async def inbox(self) -> Result:
        """List the questions that an expert failed to answer in this folder's discussions, with the cause.

        You can `retry` them. Only the user can answer or skip one, in the allheard dashboard.
        """
        failed = await self._access.inbox()
        return {"total": len(failed), "failed_questions": [*map(question_of, failed[:_LISTED])]}

    async def retry(
        self,
        id: Annotated[str, Field(description="A failed question's id, or a discussion's for all of them.")],
        using: Annotated[str | None, Field(description="One of that question's `stand_ins`.")] = None,
    ) -> Result:
        """Ask a failed question again, or go on with an interrupted discussion. Then call `wait`.

        Passing faults were already retried several times, so try once. After "auth", "quota" or "config" the
        same model will fail again: use a stand-in, or tell the user. An answer is never replaced.
        """
        return {"id": await self._access.retry(id, using), "next_step": "Call `wait` with this id."}

    async def discussions(self) -> Result:
        """List the discussions that agents started in this folder, the latest first."""
        found = await self._access.summaries()
        return {"total": len(found), "discussions": [*map(listing_of, found[:_LISTED])]}

    async def panels(self) -> Result:
        """List the user's panels (the default first) with their experts, and the types of discussion."""
        settings = self._engine.reload_settings()
        seated = {name: seats_for(settings, name, ()) for name in panel_names(settings)}
        return {
            "panels": {
                name: [{"expert": seat.expert.name, "model": seat.expert.model} for seat in seats]
                for name, seats in seated.items()
            },
            "types": type_names(settings),
            "folder": str(self._access.folder) if self._access.reads_files else None,
        }

    async def _start(self, brief: Brief) -> Result:
        name, preflight = await self._access.start(brief)
        return {
            "id": name,
            "state": "running",
            "notes": [preflight.destinations, preflight.cost, *preflight.rules, *preflight.warnings],
            "sources": preflight.sources[:_LISTED],
            "left_out": preflight.left_out[:_LISTED],
            "next_step": "Call `wait` with this id.",
        }
