"""The tools. Their docstrings and descriptions are all that an agent knows of them."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import Context
from pydantic import Field

from allheard.core.options import offered
from allheard.core.result.result import Result
from allheard.core.surface import AgentAccess, Brief, Engine, panel_names, seats_for, type_names
from allheard.tui.mcp.results import ToolResult, listing_of, progress_of, question_of, result_of

LONGEST_WAIT = 50
"""Clients commonly give up on a call after 60 seconds."""
_LISTED = 50

Id = Annotated[str, Field(description="The id that `ask` or `review` returned.")]
_Tool = TypeVar("_Tool", bound=Callable[..., Any])


def _with_options(tool: _Tool) -> _Tool:
    """The SDK reads a tool's arguments from its signature, so the options of a discussion are put there."""
    signature = inspect.signature(tool)
    options = [
        inspect.Parameter(
            each.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=each.default,
            annotation=Annotated[each.plain_type, Field(description=each.for_agents or each.help)],
        )
        for each in offered("agent", tool.__name__)
    ]
    own = list(signature.parameters.values())[:-1]
    vars(tool)["__signature__"] = signature.replace(parameters=[*own, *options])
    return tool


class Tools:
    def __init__(self, engine: Engine, access: AgentAccess) -> None:
        self._engine, self._access = engine, access

    @_with_options
    async def ask(
        self,
        question: Annotated[str, Field(description="One decision, with its constraints and the options.")],
        **options: Any,
    ) -> ToolResult:
        """Put an open question to a panel of AI experts: a lead proposes, the others vote, the lead revises.

        Use it for a design choice or a hard bug where a second opinion is worth minutes and some money. The
        experts cannot see your conversation or open files, so write a question that stands alone and name the
        files. The vote is on the lead's answer. To have your own plan or diff judged, use `review`.
        Returns an id at once. Then call `wait`.
        """
        return await self._start(Brief(question, **options))

    @_with_options
    async def review(
        self,
        text: Annotated[str, Field(description="The plan or text to vote on. Empty to vote on `diff`.")] = "",
        **options: Any,
    ) -> ToolResult:
        """Put your own plan, text or git diff to the panel, which lists its findings, checks them and votes.

        Use it before a risky commit or merge: `diff=""` reviews the uncommitted changes, `about` says what
        they are meant to do, and `files` adds what is needed to understand them. Returns an id at once. Then
        call `wait`.
        """
        return await self._start(Brief(text, "review", **options))

    async def wait(
        self,
        id: Id,
        context: Context,
        seconds: Annotated[float, Field(ge=0, description=f"At most {LONGEST_WAIT} are waited.")] = 25,
        for_user: Annotated[
            bool, Field(description="Wait on past an incomplete verdict, until the user has resolved it.")
        ] = False,
    ) -> ToolResult:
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
                    unresolved = for_user and Result(discussion).verdict.decision == "incomplete"
                    if discussion.state != "running" and not unresolved:
                        break
        return result_of(discussion)

    async def verdict(
        self, id: Id, full: Annotated[bool, Field(description="Add each voter's whole answer.")] = False
    ) -> ToolResult:
        """Read a discussion's verdict, findings or proposal, votes and gaps, without waiting.

        `verdict.decision` is "approved", "rejected" or "incomplete". Incomplete means that experts who could
        change the outcome were not heard, or that a blocker is unsettled or a file unread: never report it as
        approval. Always pass `gaps` on to the user.
        """
        return result_of(await self._access.load(id), full=full)

    async def inbox(self) -> ToolResult:
        """List the questions that an expert failed to answer in this folder's discussions, with the cause.

        You can `retry` them. Only the user can answer or skip one, in the allheard dashboard.
        """
        failed = await self._access.inbox()
        return {"total": len(failed), "failed_questions": [*map(question_of, failed[:_LISTED])]}

    async def retry(
        self,
        id: Annotated[str, Field(description="A failed question's id, or a discussion's for all of them.")],
        using: Annotated[str | None, Field(description="One of that question's `stand_ins`.")] = None,
    ) -> ToolResult:
        """Ask a failed question again, or go on with an interrupted discussion. Then call `wait`.

        Passing faults were already retried several times, so try once. After "auth", "quota" or "config" the
        same model will fail again: use a stand-in, or tell the user. An answer is never replaced.
        """
        return {"id": await self._access.retry(id, using), "next_step": "Call `wait` with this id."}

    async def discussions(self) -> ToolResult:
        """List the discussions that agents started in this folder, the latest first."""
        found = await self._access.summaries()
        return {"total": len(found), "discussions": [*map(listing_of, found[:_LISTED])]}

    async def panels(self) -> ToolResult:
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

    async def _start(self, brief: Brief) -> ToolResult:
        name, preflight = await self._access.start(brief)
        return {
            "id": name,
            "state": "running",
            "notes": [preflight.destinations, preflight.cost, *preflight.rules, *preflight.warnings],
            "sources": preflight.sources[:_LISTED],
            "left_out": preflight.left_out[:_LISTED],
            "next_step": "Call `wait` with this id.",
        }
