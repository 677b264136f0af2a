"""Iterative traversal of a directed acyclic graph, such as a term or a proof. Part of the trusted base.

The time is linear in the number of distinct nodes and edges, and the Python stack does not grow with depth.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence

type Visit[Node, Result] = Generator[Sequence[Node], list[Result], Result]


def fold_graph[Node: Hashable, Result](
    root: Node,
    get_children: Callable[[Node], Iterable[Node]],
    combine: Callable[[Node, list[Result]], Result],
    results: dict[Node, Result] | None = None,
) -> Result:
    """Return `combine(root, the results of its children)`, computed in post-order from left to right.

    `get_children` and `combine` are called once for each distinct node. Every result is stored in `results`,
    and a node that is already in `results` is not visited, so several calls can share one cache.
    """
    if results is None:
        results = {}
    stack: list[tuple[Node, tuple[Node, ...] | None]] = [(root, None)]
    while stack:
        node, children = stack.pop()
        if children is None:
            if node in results:
                continue
            if children := tuple(get_children(node)):
                stack.append((node, children))
                stack.extend([(child, None) for child in reversed(children)])
                continue
        results[node] = combine(node, [results[child] for child in children])
    return results[root]


def iter_pre_order[Node: Hashable](
    roots: Sequence[Node], get_children: Callable[[Node], Sequence[Node]]
) -> Iterator[Node]:
    """Yield each distinct node that is reachable from `roots` through `get_children`, in pre-order."""
    seen: set[Node] = set()
    stack = list(reversed(roots))
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            yield node
            stack.extend(reversed(get_children(node)))


def list_post_order[Node: Hashable](
    roots: Iterable[Node], get_children: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """Return each distinct node that is reachable from `roots` through `get_children`, in post-order."""
    visited: dict[Node, None] = {}
    for root in roots:
        fold_graph(root, get_children, lambda _node, _results: None, visited)
    return list(visited)


def run_recursion[Node: Hashable, Result](
    root: Node, visit: Callable[[Node], Visit[Node, Result]], results: dict[Node, Result]
) -> Result:
    """Return the value of the recursive function `visit` at `root`, memoized in `results`.

    `visit` is a generator. Instead of calling itself, `visit` yields nodes and is sent their results. Unlike
    the callbacks of `fold_graph`, it can run code before, between and after those calls.
    """
    stack: list[tuple[Node, Visit[Node, Result] | None, Sequence[Node]]] = [(root, None, ())]
    while stack:
        node, call, children = stack.pop()
        if call is None and node in results:
            continue
        try:
            if call is None:
                children = next(call := visit(node))
            else:
                children = call.send([results[child] for child in children])
        except StopIteration as returned:
            results[node] = returned.value
        else:
            stack.append((node, call, children))
            stack.extend([(child, None, ()) for child in reversed(children)])
    return results[root]
