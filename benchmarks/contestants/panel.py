"""The rules of a panel in their simplest form, which the peers and the floor all use."""

import asyncio
import re

from benchmarks.job import LEAD, ROUNDS, VOTERS, question

_POSITION = re.compile(r"\[POSITION: (\w+)\]")


def role(seat):
    return f"You are the {seat} on a panel of experts. End with [POSITION: X] - reason."


def lead_prompt(case, answers):
    """`answers` are all so far, in the order of the seats. Only the last round's are passed on."""
    return "\n\n".join([question(case), *answers[-1 - len(VOTERS) :], "Write your proposal."])


def voter_prompt(case, answers):
    """Here `answers` end with the new proposal."""
    return "\n\n".join([question(case), *answers[-1 - len(VOTERS) :], "Vote on the last text."])


def approved(answers):
    """Three of three must support. An answer without a position is no support."""
    return all(_POSITION.findall(text)[-1:] == ["SUPPORT"] for text in answers[-len(VOTERS) :])


def outcome(answers):
    return "approved" if approved(answers) else "rejected", answers


async def discuss(ask, case):
    """`ask(seat, prompt)` returns an answer's text."""
    answers = []
    for _ in range(ROUNDS):
        answers.append(await ask(LEAD, lead_prompt(case, answers)))
        prompt = voter_prompt(case, answers)
        answers += await asyncio.gather(*(ask(seat, prompt) for seat in VOTERS))
        if approved(answers):
            break
    return outcome(answers)
