"""Finding reviews in the store."""

from allheard.core import Brief, commands, connect


async def doubting(request):
    if request.model == "strict":
        return "[FINDING: blocker] It charges twice.\n\n[POSITION: OBJECTION] - It charges twice."
    return "[F1: unsure] - I cannot tell.\n\n[POSITION: SUPPORT]"


async def test_a_review_is_listed_as_unsettled_until_the_user_settles_it():
    models = ("own/strict", "own/a", "own/b", "own/c")
    async with connect(providers={"own": doubting}) as engine:
        first, second = [
            (await engine.wait(await engine.start(Brief(text, mode="review", models=models)))).id
            for text in ("Pay.", "Pay again.")
        ]
        assert [each.id for each in await engine.history.unsettled()] == [second, first]
        await engine.send(second, commands.Dismiss("F1"))
        await engine.wait(second)
        assert [each.id for each in await engine.history.unsettled(5)] == [first]
