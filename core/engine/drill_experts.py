"""The drill's scripted experts, and the three things that go wrong for them."""

import asyncio
import re
import tomllib
from collections.abc import AsyncIterator
from importlib.resources import files

from allheard.core.discussion import instructions
from allheard.core.providers.base import Request
from allheard.core.recovery.faults import Fault, FaultError

PROVIDERS = tuple(f"scripted-{letter}" for letter in "abcde")

_LEAD = "architect"
_WORD_SECONDS = 0.065
_WORDS_BEFORE = {"limited": 130, "flaky": 20, "strict": 100}
"""How long each thinks first, so that the faults come one at a time."""
_CUT_AFTER_WORDS = 30
_CUT = Fault("network", "Scripted: the connection was reset in the middle of the answer.")
_QUOTA = Fault("quota", "Scripted: you have reached your usage limit.", wait=41 * 60)
_FILTER = Fault("refused", 'Scripted: the content filter took "kill a worker" and "poison job" literally.')
_OFF_SCRIPT = Fault("refused", "The drill's experts know only one question. Quit the drill to ask real ones.")


class ScriptedExperts:
    """The role decides what is said, and the model what goes wrong, so that any stand-in makes sense."""

    def __init__(self, *, paced: bool) -> None:
        self._script = tomllib.loads(files(__package__).joinpath("drill_script.toml").read_text("utf-8"))
        self.question: str = self._script["question"]
        self._paced = paced
        self._have_failed: set[str] = set()

    async def answer(self, request: Request) -> AsyncIterator[str]:
        await self._pause(_WORDS_BEFORE.get(request.model, 12))
        if self.question not in request.prompt:
            raise FaultError(_OFF_SCRIPT)
        if request.model == "limited":
            raise FaultError(_QUOTA)
        text, revised = self._text_for(request)
        if request.model == "strict" and revised and self._fails_now(request.model):
            raise FaultError(_FILTER)
        for number, word in enumerate(re.findall(r"\S+\s*", text)):
            if request.model == "flaky" and number == _CUT_AFTER_WORDS and self._fails_now(request.model):
                raise FaultError(_CUT)
            yield word
            await self._pause(1)

    def _text_for(self, request: Request) -> tuple[str, bool]:
        """What is said, and whether it is a vote on the revised proposal."""
        proposals = self._script[_LEAD]
        if instructions.PROPOSE in request.prompt:
            return proposals["first"], False
        if instructions.REVISE in request.prompt:
            return proposals["later"], False
        if instructions.VOTE not in request.prompt:
            return self._script["side"], False
        role = re.findall(r"scripted (\w+)", request.system)[0]
        revised = f"<proposal>\n{proposals['first']}" not in request.prompt
        return self._script["tester" if role == _LEAD else role]["later" if revised else "first"], revised

    def _fails_now(self, model: str) -> bool:
        """Only the first time."""
        first_time = model not in self._have_failed
        self._have_failed.add(model)
        return first_time

    async def _pause(self, words: int) -> None:
        if self._paced:
            await asyncio.sleep(words * _WORD_SECONDS)
