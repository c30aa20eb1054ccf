"""Graph layout: each component is drawn by itself, and the components are then packed together."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from workbench.arrays import Array, Sparse
from workbench.corpus.statistics import components

_SMALL = 120
_PIVOTS = 30
_STEPS = 250
_REPELLERS = 5
_ASPECT = 1.45


def _pivot_mds(graph: Sparse, rng: np.random.Generator) -> Array:
    """Classical scaling of the distances to a few pivots (Brandes and Pich), as complex numbers."""
    size = graph.shape[0]
    squared = shortest_path(graph, unweighted=True, indices=rng.permutation(size)[:_PIVOTS]).T ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1, keepdims=True) + squared.mean()
    points = np.linalg.svd(centred, full_matrices=False)[0][:, :2] @ [1, 1j]
    return np.asarray(points / points.std() + 0.03 * (rng.normal(size=(size, 2)) @ [1, 1j]))


def _stress(graph: Sparse, points: Array) -> Array:
    """Moves a small graph towards distances that match its path lengths, by stress majorisation."""
    distance = shortest_path(graph, unweighted=True) + np.eye(len(points))
    weight = distance**-2.0 - np.eye(len(points))
    for _ in range(8 + len(points)):
        apart = points[:, None] - points
        target = (weight * (points + distance * apart / (np.abs(apart) + 1e-9))).sum(axis=1) / weight.sum(axis=1)
        points = (points + 3 * target) / 4
    return points


def _forces(graph: Sparse, points: Array, rng: np.random.Generator) -> Array:
    """Links attract and a few random nodes repel, both with heavy tails, which lets communities come apart."""
    size, (a, b) = len(points), graph.nonzero()
    mean = sparse.csr_array((1 / np.diff(graph.indptr)[a], np.arange(len(a)), graph.indptr), dtype=np.complex64)
    points = (4 * points).astype(np.complex64)
    for rate in np.linspace(1.5, 0.02, _STEPS).tolist():
        along = points[b] - points[a]
        pull = mean @ (along / (1 + 0.5 * np.abs(along) ** 2))
        away = points - points[rng.integers(size, size=(_REPELLERS, size))]
        squared = np.abs(away) ** 2
        points = (
            points
            + rate * (pull + 0.9 * (away / ((0.1 + squared) * (1 + squared))).sum(axis=0))
            - 0.002 * rate * points
        )
    return points


def _draw(graph: Sparse, rng: np.random.Generator) -> Array:
    """One component, within the unit disc."""
    size = graph.shape[0]
    if size <= 3:
        return np.asarray(np.exp(2j * np.pi * (np.arange(size) / size + rng.random())) * (size > 1))
    points = _pivot_mds(graph, rng)
    points = _stress(graph, points) if size <= _SMALL else _forces(graph, points, rng)
    points -= points.mean()
    radius = np.abs(points)
    return np.asarray(points / np.maximum(radius, np.quantile(radius, 1 if size <= _SMALL else 0.995)))


def _pack(sides: Array, anchors: Array) -> Array:
    """Centres for squares on a grid, the first in the middle and each other as near its anchor's direction as is free."""
    reach = np.sqrt((sides**2).sum() / np.pi)
    half = int(2.2 * reach + 2 * sides[1:].max(initial=0) + 2)
    cells = (np.arange(2 * half) - half + 0.5)[:, None] + 1j * (np.arange(2 * half) - half + 0.5)
    free, centres = np.abs(cells) > sides[0] / 2 + 0.2, np.zeros(len(sides), complex)
    for side in np.unique(sides[1:])[::-1]:
        stride = max(1, side // 3) if (sides == side).sum() < 40 else side  # few squares can afford to try more places
        for anchor in np.unique(anchors[1:][sides[1:] == side]):
            members = 1 + np.flatnonzero((sides[1:] == side) & (anchors[1:] == anchor))
            for batch in [members] if stride == side else members[:, None]:
                open_ = np.lib.stride_tricks.sliding_window_view(free, (side, side))[::stride, ::stride].all(
                    axis=(2, 3)
                )
                corners = np.argwhere(open_) * stride
                middles = cells[tuple(corners.T)] + (side - 1) * (0.5 + 0.5j)
                squeezed = middles.real / np.sqrt(_ASPECT) + 1j * middles.imag * np.sqrt(_ASPECT)
                cost = np.abs(squeezed) + 0.7 * np.abs(squeezed - reach * anchor)
                for member, at in zip(batch, np.argsort(cost, kind="stable"), strict=False):
                    centres[member] = middles[at]
                    free[corners[at, 0] : corners[at, 0] + side, corners[at, 1] : corners[at, 1] + side] = False
    return centres


def layout(graph: Sparse, groups: Array | None = None) -> Array:
    """Positions (nodes, 2) for a symmetric graph.

    Links alone shape each component. `groups` only decide where a small component is put: beside its kind.
    """
    rng, component = np.random.default_rng(0), components(graph)
    order, sizes = np.argsort(component, kind="stable"), np.bincount(component)
    sorted_graph, ends = sparse.csr_array(graph[order][:, order] > 0), np.cumsum(sizes)
    points = np.zeros(len(order), complex)
    for start, end in zip((ends - sizes)[sizes > 1], ends[sizes > 1], strict=True):
        points[order[start:end]] = _draw(sorted_graph[start:end, start:end], rng)
    kinds, kind = np.unique(np.zeros(len(order)) if groups is None else groups, return_inverse=True)
    tally = sparse.csr_array((np.ones(len(order)), (component, kind)))
    inside = np.array([points[(component == 0) & (kind == at)].sum() for at in range(len(kinds))])
    ring, shares = (
        np.argsort(np.angle(inside), kind="stable"),
        np.bincount(kind[component > 0], minlength=len(kinds)) + 1e-9,
    )
    directions = np.zeros(len(kinds), complex)
    directions[ring] = np.exp(2j * np.pi * (np.cumsum(shares[ring]) - shares[ring] / 2) / shares.sum())
    directions *= np.exp(1j * np.angle(np.vdot(directions, inside))) * (
        len(kinds) > 1
    )  # turned to face their kind in the middle
    sides = np.where(sizes == 1, 1, np.ceil(1.4 * np.sqrt(sizes))).astype(int)
    points = _pack(sides, directions[tally.argmax(axis=1)])[component] + points * ((sides - 0.9) / 2)[component]
    return np.column_stack([points.real, points.imag])
