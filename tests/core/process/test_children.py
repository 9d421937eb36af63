import asyncio
import errno
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from allheard.core import process
from allheard.core.process import guard
from allheard.core.recovery.faults import FaultError
from tests.support.processes import alive, eventually

# Prints the ids of itself, a grandchild, and a grandchild in a session of its own. All ignore SIGTERM.
STUBBORN = """
import os, signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
others = [subprocess.Popen(["sleep", "60"], start_new_session=own).pid for own in (False, True)]
print(os.getpid(), *others, flush=True)
time.sleep(60)
"""
OWNER = """
import asyncio, sys
from allheard.core import process

async def main():
    with process.private_folder("test") as folder:
        (folder / "prompt").write_text("secret")
        async with process.spawn([sys.executable, "-S", "-c", sys.argv[1]]) as child:
            print((await child.readline()).decode(), folder, sep="", flush=True)
            await asyncio.sleep(60)

asyncio.run(main())
"""


async def fault_of(argv, **options):
    with pytest.raises(FaultError) as raised:
        await process.run(argv, **options)
    return raised.value.fault


async def test_large_input_passes_whole_while_both_outputs_are_drained():
    data = b"\n" + os.urandom(900_000)
    script = 'printf "%0300000d" 0 >&2; cat; echo the end >&2; exit 3'
    code, stdout, stderr = await process.run(["sh", "-c", script], input=data)
    assert (code, stdout) == (3, data)
    assert stderr.endswith("0the end\n") and len(stderr) < 20_000


async def test_a_child_that_reads_no_input_is_no_error():
    assert await process.run(["sh", "-c", "echo done"], input=b"x" * 900_000) == (0, b"done\n", "")


async def test_arguments_are_not_interpreted():
    arguments = ["$HOME", "a b", "*", "; exit 1", "`x`", ""]
    finished = await process.run(["sh", "-c", 'printf "%s\\n" "$@"', "sh", *arguments])
    assert finished.stdout.decode().splitlines() == arguments


async def test_endless_output_and_an_endless_line_are_bounded():
    assert (await fault_of(["cat", "/dev/zero"], limit=100_000)).kind == "bad_output"
    async with process.spawn(["cat", "/dev/zero"], limit=100_000) as child:
        with pytest.raises(process.OutputTooLarge):
            await child.readline()


async def test_a_child_sees_only_allowed_variables(monkeypatch):
    for name in ("OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "NODE_OPTIONS", "https_proxy", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, "x")
    seen = {line.partition("=")[0] for line in (await process.run(["env"])).stdout.decode().splitlines()}
    assert seen - {"PWD", "SHLVL", "_"} == {"PATH", "HOME", "LANG", "TZ", "https_proxy", "SSL_CERT_FILE"}
    assert process.environment(["NODE_OPTIONS", "UNSET"]).keys() - seen == {"NODE_OPTIONS"}


@pytest.mark.parametrize("cancels", [1, 2])
async def test_nothing_outlives_a_cancel(cancels):
    started = asyncio.Future()

    async def call():
        async with process.spawn([sys.executable, "-S", "-c", STUBBORN]) as child:
            started.set_result([int(pid) for pid in (await child.readline()).split()])
            await child.wait()

    task = asyncio.create_task(call())
    pids = await started
    assert [alive(pid) for pid in pids] == [True] * 3
    for _ in range(cancels):
        task.cancel()
        await asyncio.sleep(0)
    with pytest.raises(asyncio.CancelledError):
        await task
    await asyncio.to_thread(eventually, lambda: not any(map(alive, pids)))


async def test_a_cancelled_child_may_first_tidy_up(tmp_path):
    script = 'trap "echo > tidied; exit" TERM; echo ready; while :; do sleep 1 & wait; done'
    async with process.spawn(["sh", "-c", script], cwd=tmp_path) as child:
        await child.readline()
    assert (tmp_path / "tidied").exists()


async def test_what_a_finished_child_left_running_is_killed():
    finished = await process.run(["sh", "-c", "sleep 60 & echo $!"])
    eventually(lambda: not alive(int(finished.stdout)))


async def test_a_daemon_that_keeps_the_pipes_does_not_hold_up_the_result(monkeypatch):
    monkeypatch.setattr("allheard.core.process.child.GRACE", 0.05)
    script = "import subprocess; print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)"
    async with asyncio.timeout(30):
        finished = await process.run([sys.executable, "-S", "-c", script])
    os.kill(int(finished.stdout), signal.SIGKILL)
    assert finished.code == 0


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_no_process_and_no_folder_outlives_its_owner(sent):
    argv = [sys.executable, "-c", OWNER, STUBBORN]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, start_new_session=True) as owner:
        pids = [int(pid) for pid in owner.stdout.readline().split()]
        folder = Path(owner.stdout.readline().strip())
        assert len(pids) == 3 and folder.stat().st_mode & 0o777 == 0o700
        pids += [child.pid for child in psutil.Process(owner.pid).children()]  # the reaper too
        os.killpg(owner.pid, sent)
    eventually(lambda: not any(map(alive, pids)) and not folder.exists())


def test_a_program_never_starts_if_the_owner_dies_before_the_reaper_knows_of_it(tmp_path):
    script = """
import asyncio, os
from allheard.core.process import child
def die(kind, pid):
    print(pid, flush=True)
    os.kill(os.getpid(), 9)
child.guarded = die
asyncio.run(child.run(["sh", "-c", "echo > started"]))
"""
    pid = int(subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).stdout)
    eventually(lambda: not alive(pid))
    assert not (tmp_path / "started").exists()


def test_a_reaper_that_died_is_replaced_and_told_everything():
    with process.private_folder("test") as first:
        guard._guard._reaper.kill()
        guard._guard._reaper.wait()
        with process.private_folder("test") as second:
            guard._guard.dismiss()
            assert not first.exists() and not second.exists()


async def test_a_missing_program_or_interpreter_is_not_installed(tmp_path):
    assert (await fault_of(["no-such-program"])).kind == "not_installed"
    script = tmp_path / "script"
    script.write_text("#!/no/such/interpreter\n")
    assert (await fault_of([str(script)])).kind == "not_installed"
    script.chmod(0o700)
    code, _, stderr = await process.run([str(script)])
    assert process.exit_fault("script", code, stderr).kind == "not_installed"


async def test_a_killed_child_is_out_of_memory():
    code, _, stderr = await process.run(["sh", "-c", "kill -9 $$"])
    assert process.exit_fault("sh", code, stderr).kind == "resource_exhausted"
    assert process.exit_fault("sh", 1, "") is None


async def test_running_out_of_file_descriptors_is_spawn_failed():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        fault = await fault_of(["cat"])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (fault.kind, fault.detail) == ("spawn_failed", "Cannot start cat: Too many open files.")


@pytest.mark.parametrize(
    ("number", "kind"),
    [
        (errno.EAGAIN, "spawn_failed"),
        (errno.ENOMEM, "resource_exhausted"),
        (errno.ENOSPC, "resource_exhausted"),
    ],
)
async def test_the_systems_refusals_have_their_kind(number, kind, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(subprocess, "Popen", refuse)
    assert (await fault_of(["cat"])).kind == kind
