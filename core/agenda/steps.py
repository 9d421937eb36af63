"""The discussions that an agenda comes to, in an order in which they can run."""

from typing import Literal

from msgspec import Struct

from allheard.core.agenda.graph import (
    Graph,
    a_cycle,
    components,
    is_cycle,
    likeliest_cut,
    order_without,
    within,
)
from allheard.core.agenda.items import Agenda, AgendaItem
from allheard.core.errors import InputError
from allheard.core.text import some_of

_NAMED = 12


class Split(Struct, frozen=True, gc=False):
    """How a circular dependency was broken."""

    cycle: str
    drafted: str

    @property
    def sentence(self) -> str:
        return (
            f"The circular dependency {self.cycle} was split into steps: "
            f"a draft of {self.drafted}, the others on that draft, then the final {self.drafted}."
        )


class AgendaStep(Struct, frozen=True, gc=False):
    item: AgendaItem
    after: tuple[int, ...]
    """The numbers of earlier steps."""
    version: Literal["only", "draft", "final"] = "only"
    split: Split | None = None

    @property
    def name(self) -> str:
        return f"{self.item.id} (draft)" if self.version == "draft" else self.item.id

    @property
    def output(self) -> str | None:
        return None if self.version == "draft" else self.item.output


def steps_of(agenda: Agenda) -> list[AgendaStep]:
    """In the order of the file, but each after what it depends on. Refuses a cycle that one draft leaves."""
    items = agenda.items
    numbers = {item.id: number for number, item in enumerate(items)}
    graph = {numbers[item.id]: [numbers[name] for name in dict.fromkeys(item.after)] for item in items}
    steps: list[AgendaStep] = []
    latest: dict[int, int] = {}

    def add(node: int, version: Literal["only", "draft", "final"], split: Split | None) -> None:
        after = [latest[each] for each in graph[node] if each in latest]
        own_draft = [latest[node]] if version == "final" and node not in graph[node] else []
        steps.append(AgendaStep(items[node], (*own_draft, *after), version, split))
        latest[node] = len(steps) - 1

    for component in components(graph):
        if not is_cycle(graph, component):
            add(component[0], "only", None)
            continue
        knot = within(graph, sorted(component))
        drafted, others = _cut(agenda, knot)
        split = Split(_named(agenda, knot), items[drafted].id)
        add(drafted, "draft", split)
        for node in others:
            add(node, "only", split)
        add(drafted, "final", split)
    return steps


def _cut(agenda: Agenda, knot: Graph) -> tuple[int, list[int]]:
    """The item to draft, the first in the file if that will do, and the order of the others."""
    for node in (next(iter(knot)), likeliest_cut(knot)):
        if node is not None and (others := order_without(knot, {node})) is not None:
            return node, others
    names = [agenda.items[node].id for node in knot]
    involved = some_of(names, _NAMED)
    raise InputError(
        f"{agenda.path}: {involved} depend on each other in a cycle ({_named(agenda, knot)}, and others) "
        "that no single draft can break. Remove a name from one of their `after` lists."
    )


def _named(agenda: Agenda, knot: Graph) -> str:
    names = [agenda.items[node].id for node in a_cycle(knot)]
    return " -> ".join([*names[:_NAMED], *["..."] * (len(names) > _NAMED), names[0]])
