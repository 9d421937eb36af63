"""An agenda from the command line: what is said before it, its result, and its exit code."""

import asyncio
from textwrap import indent

from allheard.core.agenda.board import BoardRow
from allheard.core.agenda.run import AgendaRun, open_agenda
from allheard.core.result.as_json import as_json
from allheard.core.surface import Engine, by_cause
from allheard.core.text import count, one_line
from allheard.tui.agenda_words import note_on, state_word, tally_of
from allheard.tui.cli import exits
from allheard.tui.cli.agenda_progress import showing_progress
from allheard.tui.cli.discussion.progress import tell_preflight
from allheard.tui.cli.discussion.result import command_line
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import json_text, say, tell
from allheard.tui.cli.running import tell_notices

_NAMED = 10


async def run_agenda(engine: Engine, file: str, *, watched: bool, dry_run: bool) -> int:
    agenda = await open_agenda(engine, file)
    await _tell_plan(agenda)
    if dry_run:
        await _say_result(engine, agenda, file)
        return exits.DONE
    try:
        await (_watch(engine, agenda) if watched else _run_headless(engine, agenda))
    except asyncio.CancelledError:
        await agenda.stop()
        tell(f"Interrupted, and nothing is lost. Go on with: {command_line('agenda', file)}")
        raise
    tell_notices(engine)
    await _say_result(engine, agenda, file)
    return _exit_code(agenda)


async def _tell_plan(agenda: AgendaRun) -> None:
    preflights, rows = await agenda.preflights(), agenda.board.rows
    left, name = sum(not row.settled for row in rows), one_line(agenda.path.name)
    tell(f"{name}: {count(len(rows), 'discussion')}, {left:,} to go, {agenda.parallel:,} at a time.")
    splits = list(dict.fromkeys(row.step.split for row in rows if row.step.split))
    for split in splits[:_NAMED]:
        tell(split.sentence, "yellow")
    if len(splits) > _NAMED:
        tell(f"The same goes for {count(len(splits) - _NAMED, 'more cycle')}.", "yellow")
    for name, preflight in preflights.items():
        tell(f"For {name}, the largest item of its panel (each item has a budget of its own):")
        tell_preflight(preflight)
    if agenda.runs_elsewhere:
        tell("Another process is running this agenda. This one follows it, and takes over if it ends.")


async def _run_headless(engine: Engine, agenda: AgendaRun) -> None:
    with showing_progress(engine, agenda):
        await agenda.run()


async def _watch(engine: Engine, agenda: AgendaRun) -> None:
    from allheard.tui.dashboard.launch import run_dashboard

    try:
        agenda.run(stay=True)
        await run_dashboard(engine, agenda=agenda)
    finally:
        await agenda.stop()
    await asyncio.gather(*map(engine.interrupt, engine.driving))
    await agenda.board.refresh()


def _exit_code(agenda: AgendaRun) -> int:
    rows = agenda.board.rows
    if not agenda.outputs_written or any(row.problem or _stopped_by(row) == "error" for row in rows):
        return exits.FAILED
    if any(row.state in ("queued", "running") or _stopped_by(row) == "quit" for row in rows):
        return exits.INTERRUPTED
    return max(exits.BY_DECISION[row.standing.decision if row.standing else "incomplete"] for row in rows)


def _stopped_by(row: BoardRow) -> str | None:
    return row.standing.stopped_by if row.standing else None


async def _say_result(engine: Engine, agenda: AgendaRun, file: str) -> None:
    board = agenda.board
    if invocation().as_json:
        await _say_array(engine, agenda)
        tell(f"{tally_of(board)}.")
    else:
        width = max(len(row.step.name) for row in board.rows)
        for row in board.rows:
            name = row.standing.discussion if row.standing else "-"
            state = f"{state_word(row.state):12}  {note_on(board, row)}"
            say(f"{row.step.name:{width}}  {name:6} {state.rstrip()}")
        say(f"\n{tally_of(board)}.", "bold")
    causes = by_cause(await agenda.failed_questions())
    for group in causes[:_NAMED]:
        explanation = group[0].explain()
        tell(f"{count(len(group), 'open question')}: {one_line(explanation.sentence, 500)}", "yellow")
        tell(f"  {explanation.next_step}")
    if board.counts["incomplete"] or board.counts["interrupted"]:
        tell(f"To retry what is unfinished, and start what waits for it: {command_line('agenda', file)}")


async def _say_array(engine: Engine, agenda: AgendaRun) -> None:
    """One discussion in memory at a time. An item that has not started has none."""
    started = [(row.step, row.standing.discussion) for row in agenda.board.rows if row.standing]
    say("[")
    for number, (step, name) in enumerate(started, 1):
        fields = {"item": step.item.id, "draft": step.version == "draft", **as_json(await engine.load(name))}
        say(indent(json_text(fields), "  ") + "," * (number < len(started)))
    say("]")
