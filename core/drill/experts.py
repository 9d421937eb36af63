"""The drill's experts follow a script, in which three things go wrong."""

import asyncio
import re
import tomllib
from collections.abc import AsyncIterator
from functools import cache
from importlib.resources import files
from typing import Any

from allheard.core.background import waited
from allheard.core.changes.material import numbered
from allheard.core.discussion.kinds.check import CHECK
from allheard.core.discussion.kinds.proposal import PROPOSE, REVISE
from allheard.core.discussion.kinds.review import REVIEW
from allheard.core.discussion.kinds.vote import VOTE
from allheard.core.providers.base import Request
from allheard.core.recovery.faults import Fault, FaultError

PROVIDERS = tuple(f"scripted-{letter}" for letter in "abcde")

_LEAD = "architect"
_WORD_SECONDS = 0.065
_REVIEW_SECONDS = {"coder": 0.5, "architect": 3, "security": 4.5, "reviewer": 6}
"""The reviews come one at a time."""
_PATIENCE = 20
_CUT_AFTER_WORDS = 30
_CUT = Fault("network", "Scripted: the connection was reset in the middle of the answer.")
_QUOTA = Fault("quota", "Scripted: you have reached your usage limit.", wait=41 * 60)
_FILTER = Fault("refused", 'Scripted: the content filter took "kill a worker" and "poison job" literally.')
_OFF_SCRIPT = Fault("refused", "The drill's experts know only their script. Quit the drill to ask real ones.")


@cache
def script(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


def _role_in(request: Request) -> str:
    return str(re.findall(r"You are the scripted (\w+)", request.system + request.prompt)[0])


class ScriptedExperts:
    """The role decides what is said, and the model what goes wrong, so that any stand-in makes sense."""

    def __init__(self, *, paced: bool) -> None:
        self._script = script("script.toml")
        self.question: str = self._script["question"]
        self._paced = paced
        self._have_failed: set[str] = set()
        self._flaky_answered = asyncio.Event()

    async def answer(self, request: Request) -> AsyncIterator[str]:
        if said := self._on_the_change(request):
            await self._pause(_REVIEW_SECONDS.get(_role_in(request), 1))
            for word in re.findall(r"\S+\s*", said):
                yield word
                await self._pause(_WORD_SECONDS)
            return
        if self.question not in request.prompt:
            raise FaultError(_OFF_SCRIPT)
        text, revised = self._text_for(request)
        await self._before_answering(request.model, revised)
        for number, word in enumerate(re.findall(r"\S+\s*", text)):
            if request.model == "flaky" and number == _CUT_AFTER_WORDS and self._fails_now("flaky"):
                raise FaultError(_CUT)
            yield word
            await self._pause(_WORD_SECONDS)
        if request.model == "flaky":
            self._flaky_answered.set()

    def _on_the_change(self, request: Request) -> str:
        """Nothing fails in the review. It is empty for any other prompt."""
        review, prompt = script("review.toml"), request.prompt
        if numbered(review["change"]) not in prompt:
            return ""
        if REVIEW in prompt:
            return str(review.get(_role_in(request), review["reviewer"])["vote"])
        if CHECK not in prompt:
            return str(self._script["side"])
        return "\n".join(
            f"[{name}: {opinion['says']}"
            for name, case in re.findall(r"<finding>\n(F\d+)(.*?)</finding>", prompt, re.DOTALL)
            for opinion in review["opinions"]
            if opinion["words"] in case
        )

    async def _before_answering(self, model: str, revised: bool) -> None:
        """The pauses let the faults come one at a time."""
        await self._pause(0.8)
        if model == "limited":
            await self._pause(7)
            raise FaultError(_QUOTA)
        if model == "strict" and revised and self._fails_now("strict"):
            await self._pause(6)
            raise FaultError(_FILTER)
        if model == "strict" and not revised:
            # Once all others have answered, a round does not wait for a retry that could not save it.
            await waited(self._flaky_answered, _PATIENCE)

    def _text_for(self, request: Request) -> tuple[str, bool]:
        """What is said, and whether it is a vote on the revised proposal."""
        proposals = self._script[_LEAD]
        if PROPOSE in request.prompt:
            return proposals["first"], False
        if REVISE in request.prompt:
            return proposals["later"], False
        if VOTE not in request.prompt:
            return self._script["side"], False
        role = _role_in(request)
        revised = f"<proposal>\n{proposals['first']}" not in request.prompt
        return self._script["tester" if role == _LEAD else role]["later" if revised else "first"], revised

    def _fails_now(self, model: str) -> bool:
        """It fails only the first time."""
        first_time = model not in self._have_failed
        self._have_failed.add(model)
        return first_time

    async def _pause(self, seconds: float) -> None:
        if self._paced:
            await asyncio.sleep(seconds)
