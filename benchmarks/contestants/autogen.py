"""AutoGen: streaming assistant agents on shared model clients. It stores nothing."""

from contextlib import asynccontextmanager

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient

from benchmarks.contestants import panel
from benchmarks.job import MATERIAL, MODELS

_ANY_MODEL = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False) | {
    "family": "unknown"
}


@asynccontextmanager
async def opened(url):
    told = {"model_info": _ANY_MODEL} if MATERIAL else {}  # It does not know the cost suite's models.
    clients = {
        seat: OpenAIChatCompletionClient(model=model, base_url=url, **told) for seat, model in MODELS.items()
    }

    async def ask(seat, prompt):
        # An agent remembers its messages, so a new one keeps the prompts as short as the others'.
        agent = AssistantAgent(seat, clients[seat], system_message=panel.role(seat), model_client_stream=True)
        return (await agent.run(task=prompt)).messages[-1].content

    yield lambda case, resume=False: panel.discuss(ask, case)
    for client in clients.values():
        await client.close()
