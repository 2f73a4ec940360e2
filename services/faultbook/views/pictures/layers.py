"""Where to put the nodes of a directed graph, in rows from top to bottom.

Sugiyama's method, from `fast_sugiyama`, gives the rows, an order in each with few crossings, and a
bend for each row that an edge passes. It takes all nodes to be equally wide. So each row is then
packed: its nodes move towards their neighbours as far as their widths and the picture's allow.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from fast_sugiyama import from_edges
from scipy.optimize import isotonic_regression

GAP = 10
SWEEPS = 12
Edge = tuple[int, int]


class Layers(NamedTuple):
    """One connected part of a graph. Bends are numbered after the nodes."""

    rows: list[list[int]]
    x: dict[int, float]
    """The middle of each node, where 0 is the middle of the picture."""
    paths: list[list[int]]
    """For each edge: its start, its bends and its end."""
    width: float


def layers_of(edges: Sequence[Edge], widths: Sequence[float], room: float) -> Iterator[Layers]:
    """Lay out nodes 0, 1, 2, ..., each of which has an edge, within `room` where they fit."""
    found = from_edges(edges, dummy_vertices=True, dummy_size=1.0, check_layout=False)
    for places, _, _, pieces in sorted(found, key=lambda part: min(int(n) for n, _ in part[0])):
        heights: dict[float, list[int]] = defaultdict(list)
        for node, (_, y) in sorted(places, key=lambda place: (-place[1][1], place[1][0])):
            heights[y].append(int(node))
        links = sorted(cast(list[Edge], pieces))
        x, width = _packed(rows := list(heights.values()), links, widths, room)
        onward = {start: end for start, end in links if start >= len(widths)}
        paths = [list(link) for link in links if link[0] not in onward]
        for path in paths:
            while path[-1] in onward:
                path.append(onward[path[-1]])
        yield Layers(rows, x, paths, width)


def _packed(
    rows: list[list[int]], links: list[Edge], widths: Sequence[float], room: float
) -> tuple[dict[int, float], float]:
    near: dict[int, list[int]] = defaultdict(list)
    for one, other in links:
        near[one].append(other)
        near[other].append(one)
    sizes = [np.array([widths[n] if n < len(widths) else 0 for n in row]) + GAP for row in rows]
    width = max(room, *(size.sum() for size in sizes))
    x = dict.fromkeys(near, 0.0)
    for sweep in range(SWEEPS):
        for row, size in list(zip(rows, sizes, strict=True))[:: -1 if sweep % 2 else 1]:
            tight = size.cumsum() - size / 2 - width / 2
            wanted = np.array([np.mean([x[other] for other in near[node]]) for node in row])
            straight = [1 if node < len(widths) else 4 for node in row]
            slack = isotonic_regression(wanted - tight, weights=straight).x
            slack = slack.clip(0, width - size.sum())
            x.update(zip(row, (tight + slack).tolist(), strict=True))
    return x, float(width)
