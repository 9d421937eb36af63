"""A command needs two things of the engine: the settings as they are now, and a probe of the breakers."""

from allheard.core.discussion import commands as c
from allheard.core.discussion import events as e
from allheard.core.discussion.state import Discussion
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.sources import sources_from_answer
from allheard.core.planning.resuming import Surroundings, events_for, reads_the_settings, seats_to_probe


def carry_out(runtime: Runtime, discussion: Discussion, command: c.Command, asked_at: float) -> list[e.Event]:
    """It raises `InputError`, with nothing changed, where the command cannot act."""
    now, file = runtime.sleep.now(), runtime.file_for(discussion)
    if reads_the_settings(command):
        runtime.reload_settings(file := command.config or file)
    settings = runtime.pool.by_file[file]
    effect = events_for(discussion, command, Surroundings(settings, file, runtime.attended), now)
    added = (
        sources_from_answer(discussion, command, settings, now) if isinstance(command, c.AnswerByHand) else []
    )
    runtime.gate.earn_probes(seats_to_probe(discussion, command, effect), asked_at)
    return [*effect.events, *added]
