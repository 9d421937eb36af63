"""LangGraph: a state graph with SQLite checkpoints, the default durability and the default retry policy."""

import operator
from contextlib import asynccontextmanager
from typing import Annotated, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import RetryPolicy

from benchmarks.contestants import panel
from benchmarks.job import LEAD, MODELS, TURNS, VOTERS


class State(TypedDict):
    case: int
    answers: Annotated[list[str], operator.add]


def _expert(url, seat):
    model = ChatOpenAI(model=MODELS[seat], base_url=url, streaming=True)
    prompt = panel.lead_prompt if seat == LEAD else panel.voter_prompt

    async def answer(state: State):
        messages = [("system", panel.role(seat)), ("user", prompt(state["case"], state["answers"]))]
        return {"answers": [(await model.ainvoke(messages)).content]}

    return answer


async def _tally(state: State):
    return {}


async def _after_tally(state: State):
    return END if panel.approved(state["answers"]) or len(state["answers"]) == TURNS else LEAD


@asynccontextmanager
async def opened(url):
    builder = StateGraph(State)
    for seat in MODELS:
        builder.add_node(seat, _expert(url, seat), retry_policy=RetryPolicy())
    builder.add_node("tally", _tally)
    builder.add_edge(START, LEAD)
    for seat in VOTERS:
        builder.add_edge(LEAD, seat)
    builder.add_edge(VOTERS, "tally")
    builder.add_conditional_edges("tally", _after_tally, [LEAD, END])
    async with AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
        graph = builder.compile(checkpointer=saver)

        async def discuss(case, resume=False):
            start = None if resume else {"case": case, "answers": []}
            state = await graph.ainvoke(start, {"configurable": {"thread_id": str(case)}})
            return panel.outcome(state["answers"])

        yield discuss
