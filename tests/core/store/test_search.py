import asyncio

import pytest

from allheard.core import Fault, FaultError, commands, connect
from allheard.core.discussion import events
from allheard.core.discussion.setup import Text
from allheard.core.store import journal
from allheard.core.store.codec import Codec
from tests.support.panels import until
from tests.support.stores import add_migration, ask, brief, files_with


async def found(engine, words, limit=None):
    return [each.id for each in await engine.history.summaries(search=words, limit=limit)]


@pytest.mark.parametrize("limit", [None, 5])
async def test_words_are_found_across_the_question_and_the_answers(experts, limit):
    async with experts.connect() as engine:
        other = (await ask(engine, "Move the queue to Redis or a postbox?")).id
        experts.words = "Postgres has a résumé. 数据库"
        experts.hold("three")
        name = await engine.start(brief("Move the queue?"))
        await until(engine, name, lambda discussion: discussion.voted_round)
        await engine.send(name, commands.AnswerByHand("1.security", "Mind the vacuum.", "SUPPORT"))
        await engine.wait(name)

        for words in (
            "queue postgres vacuum",
            "POSTGRES",
            "resume",
            "re\u0301sume\u0301",
            "queue vac",
            "数据",
            name,
        ):
            assert await found(engine, words, limit) == [name], words
        for words in ("queue", "post", "q", '"queue" (move*'):
            assert await found(engine, words, limit) == [name, other], words
        for words in ("redis postgres", "postgresql", "NOT OR", "?!", "x\u19b0y\0", "zzzz"):
            assert await found(engine, words, limit) == [], words


async def test_a_start_that_many_words_share_finds_them_all(experts):
    async with experts.connect() as engine:
        await asyncio.gather(*(ask(engine, f"ticket{number}?") for number in range(40)))
        assert len(await found(engine, "ticket")) == 40
        assert len(await found(engine, "ticket1")) == 11
        assert len(await found(engine, "ticket", 7)) == 7


@pytest.mark.parametrize("stored_by", ["this release", "the first release"])
async def test_an_answer_whose_text_first_came_in_a_cut_stream_is_found(home, monkeypatch, stored_by):
    failures = [FaultError(Fault("timeout"))]

    async def model(request):
        yield "Fine. [POSITION: SUPPORT]" if request.model != "two" else "Mind the okapi. [POSITION: SUPPORT]"
        if request.model == "two" and failures:
            raise failures.pop()

    with monkeypatch.context() as patch:
        if stored_by == "the first release":
            patch.setattr(journal, "searchable_in", lambda *_: None)
        async with connect(providers={"own": model}) as engine:
            discussion = await ask(engine)
    assert discussion.task("1.reviewer").attempts[0].partial == discussion.task("1.reviewer").answer.text
    if stored_by == "the first release":
        add_migration(monkeypatch, lambda *_: None)
    async with connect() as engine:
        assert await found(engine, "okapi") == [discussion.id]
        await engine.history.delete(discussion.id)
    assert files_with(home, "kapi") == []


def test_a_text_in_a_plain_field_spoils_only_that_field():
    codec = Codec()
    bodies = [
        codec.encode(each) for each in (events.Skipped(1, "1.coder", Text("Why")), events.NoteAdded(2, "Hi"))
    ]
    assert codec.decode(bodies) == [events.Skipped(1, "1.coder", "#1"), events.NoteAdded(2, Text("Hi"))]
