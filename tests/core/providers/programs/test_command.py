import asyncio
import time

import pytest

from allheard.core.providers.base import Request, Stream
from allheard.core.providers.registry import create
from allheard.core.settings.schema import ProviderSettings
from tests.support.processes import eventually
from tests.support.stand_in import StandIn, attempt


def command(*argv):
    return create("script", ProviderSettings("command", command=argv))


async def test_it_gets_the_model_in_its_arguments_and_both_prompts_on_standard_input(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "named")
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    program = StandIn(tmp_path, "command", "\ufeffFine.", "a warning")
    provider = program.provider("-m={model}", "{other}", api_key_env="MY_KEY")
    stream, fault = await attempt(provider, "/why?", "a b; $(x)")
    assert (stream.text, fault) == ("Fine.", None)
    assert program.arguments == ["-m=a b; $(x)", "{other}"]
    assert program.noted("input") == "Be brief.\n\n/why?"
    assert program.environment["MY_KEY"] == "named" and "OPENAI_API_KEY" not in program.environment


async def test_its_output_streams_even_when_a_character_is_split(tmp_path):
    script = r'printf "Gr\303"; until [ -e "$0/go" ]; do sleep 0.01; done; printf "\274n"'
    stream = Stream(time.monotonic)
    call = asyncio.create_task(
        command("sh", "-c", script, str(tmp_path)).answer(Request("m", "", "?"), stream)
    )
    await asyncio.to_thread(eventually, lambda: stream.text == "Gr")
    (tmp_path / "go").touch()
    await call
    assert stream.text == "Grün"


@pytest.mark.parametrize(
    ("stdout", "stderr", "code", "kind"),
    [
        ("Credit balance is too low\n", "", 0, "quota"),
        ("Credit balance is too low\n", "", 1, "quota"),
        ("", "Error: 429 Too Many Requests", 1, "rate_limit"),
        ("", "Error: invalid API key", 0, "auth"),
        ("", "a warning", 0, "bad_output"),
        ("Half an answer about a rate limit", "", 1, "unknown"),
        ("Rate limit exceeded is what users will see, so add a queue.", "", 0, None),
        ("Rate limit exceeded\n[POSITION: CONCERN] - that", "", 0, None),
        ("Fine.", "Error: 429 Too Many Requests, trying again", 0, None),
    ],
)
async def test_what_is_a_fault_and_what_an_answer(stdout, stderr, code, kind, tmp_path):
    _, fault = await attempt(StandIn(tmp_path, "command", stdout, stderr, code).provider())
    assert (fault and fault.kind) == kind


async def test_endless_output_ends_at_the_limit():
    _, fault = await attempt(command("cat", "/dev/zero"))
    assert fault.kind == "bad_output" and "2 MB" in fault.detail


async def test_no_command_is_a_fault_of_the_settings():
    assert (await attempt(command()))[1].kind == "config"
