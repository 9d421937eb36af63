"""Directed graphs, without recursion and in linear time. A graph maps each node to those it points at."""

from collections.abc import Collection, Iterator, Mapping, Sequence

Graph = Mapping[int, Sequence[int]]


def components(graph: Graph) -> Iterator[list[int]]:
    """The strongly connected components (Tarjan), each after those that it points at."""
    low: dict[int, int] = {}
    stack: list[int] = []
    done = len(graph)
    for root in graph:
        if root in low:
            continue
        low[root] = 0
        stack.append(root)
        path = [(root, 0, iter(graph[root]))]
        while path:
            node, depth, targets = path[-1]
            for target in targets:
                if target not in low:
                    low[target] = len(stack)
                    path.append((target, len(stack), iter(graph[target])))
                    stack.append(target)
                    break
                low[node] = min(low[node], low[target])
            else:
                path.pop()
                if low[node] < depth:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component, stack[depth:] = stack[depth:], []
                low.update(dict.fromkeys(component, done))
                yield component


def within(graph: Graph, nodes: Collection[int]) -> Graph:
    kept = dict.fromkeys(nodes)
    return {node: [target for target in graph[node] if target in kept] for node in kept}


def is_cycle(graph: Graph, component: list[int]) -> bool:
    return len(component) > 1 or component[0] in graph[component[0]]


def order_without(graph: Graph, left_out: Collection[int]) -> list[int] | None:
    """The other nodes, each after those that it points at. None if a cycle remains."""
    rest = within(graph, [node for node in graph if node not in left_out])
    order = []
    for component in components(rest):
        if is_cycle(rest, component):
            return None
        order.append(component[0])
    return order


def a_cycle(component: Graph) -> list[int]:
    node, seen = next(iter(component)), dict[int, int]()
    while node not in seen:
        seen[node] = len(seen)
        node = component[node][0]
    return list(seen)[seen[node] :]


def likeliest_cut(component: Graph) -> int | None:
    """If any node lies on every cycle, this one does.

    It must lie on one given cycle. A way forward around it rules a node out, and so does a way back that
    closes a cycle before it. Of those that are left, the last is the one that no other way back can miss.
    """
    cycle = a_cycle(component)
    place = {node: number for number, node in enumerate(cycle)}
    if (rest := order_without(component, place)) is None:
        return None
    nearest, farthest = dict(place), dict(place)
    for node in rest:
        nearest[node] = min(nearest[target] for target in component[node])
        farthest[node] = max(farthest[target] for target in component[node])
    candidate, reached = None, 0
    for number, node in enumerate(cycle):
        if reached <= number:
            candidate = node
        if min(nearest[target] for target in component[node]) <= number:
            break
        reached = max(reached, *(farthest[target] for target in component[node]))
    return candidate
