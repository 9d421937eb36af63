"""pydantic-ai: one agent for each seat, streaming. It stores nothing."""

from contextlib import asynccontextmanager

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from benchmarks.contestants import panel
from benchmarks.job import MODELS


@asynccontextmanager
async def opened(url):
    provider = OpenAIProvider(base_url=url)
    agents = {
        seat: Agent(OpenAIChatModel(model, provider=provider), instructions=panel.role(seat))
        for seat, model in MODELS.items()
    }

    async def ask(seat, prompt):
        async with agents[seat].run_stream(prompt) as result:
            return await result.get_output()

    yield lambda case, resume=False: panel.discuss(ask, case)
