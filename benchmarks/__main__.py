"""`python -m benchmarks [SUITE...]`: runs the suites, and prints their figures and the targets."""

import sys
import time
from importlib import import_module
from traceback import format_exc

import click

from benchmarks.rig import page
from benchmarks.rig.environments import compile_ours
from benchmarks.rig.figures import TARGET_HEADER, Table, Target
from benchmarks.rig.rig import open_rig
from benchmarks.rig.trial import Broken

SUITES = (
    "headless",
    "cpu",
    "crowd",
    "latency",
    "dashboard",
    "prompts",
    "cost",
    "faults",
    "features",
    "history",
    "agendas",
    "evidence",
    "transcripts",
    "parsers",
    "quality",
)


@click.command(epilog=f"The suites: {', '.join(SUITES)}.")
@click.argument("suites", nargs=-1, type=click.Choice(SUITES), metavar="[SUITE]...")
@click.option("--quick", is_flag=True, help="Small sizes and one run each, to see that the suites work.")
@click.option("--write", is_flag=True, help="Put the figures into docs/performance.md.")
def main(suites, quick, write):
    """Run the benchmarks, on a machine that is otherwise idle. Exits 1 if a suite could not be measured."""
    if quick and write:
        raise click.UsageError("The figures of --quick mean little, so they are not written.")
    all_targets, broken = [], []
    print(page.machine())
    compile_ours()
    with open_rig(quick) as rig:
        for name in suites or SUITES:
            suite, began = import_module(f"benchmarks.suites.{name}"), time.monotonic()
            print(f"\n## {name}: {suite.__doc__.splitlines()[0]}\n", flush=True)
            tables, targets = [], []
            try:
                for result in suite.run(rig):
                    (targets if isinstance(result, Target) else tables).append(result)
                    if isinstance(result, Table):
                        print(f"{result}\n", flush=True)
            except Exception as error:  # The other suites are still worth their minutes.
                print(f"No figures: {error if isinstance(error, Broken) else format_exc()}")
                broken.append(name)
                continue
            print(f"({time.monotonic() - began:.0f} s)")
            all_targets += targets
            if write:
                page.write(name, tables, targets)
    if all_targets:
        print(f"\n## Targets\n\n{Table(TARGET_HEADER, [target.row for target in all_targets])}")
    if broken:
        sys.exit(f"\nNot measured: {', '.join(broken)}.")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
