"""Graph layout: each component is drawn by itself, and the components are then packed together.

Points are complex numbers until the end.
"""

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
    """Classical scaling of the distances to a few pivots (Brandes and Pich)."""
    size = graph.shape[0]
    squared = shortest_path(graph, unweighted=True, indices=rng.permutation(size)[:_PIVOTS]).T ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1, keepdims=True) + squared.mean()
    axes, extents, _ = np.linalg.svd(centred, full_matrices=False)
    is_line = extents[1] < 1e-9 * extents[0]  # its second axis is rounding noise, which differs between processors
    points = axes[:, :2] @ [1, 0 if is_line else 1j]
    jitter = 0.03 * (rng.normal(size=(size, 2)) @ [1, 1j])
    return np.asarray(points / points.std() + jitter)


def _stress(graph: Sparse, points: Array) -> Array:
    """Moves a small graph towards distances that match its path lengths, by stress majorisation."""
    distance = shortest_path(graph, unweighted=True) + np.eye(len(points))
    weight = distance**-2.0 - np.eye(len(points))
    for _ in range(8 + len(points)):
        apart = points[:, None] - points
        target = (weight * (points + distance * apart / (np.abs(apart) + 1e-9))).sum(axis=1) / weight.sum(axis=1)
        points = (points + 3 * target) / 4
    return points


def _mean_over_links(graph: Sparse, sources: Array, targets: Array) -> Sparse:
    """(nodes, links). It averages forces over each node's links, each acting on its source and against its target."""
    shape = (graph.shape[0], len(sources))
    links = np.arange(len(sources))
    shares = 1 / np.diff(graph.indptr)
    on_sources = sparse.csr_array((shares[sources], (sources, links)), shape)
    on_targets = sparse.csr_array((shares[targets], (targets, links)), shape)
    return (on_sources - on_targets).astype(np.complex64)


def _forces(graph: Sparse, points: Array, rng: np.random.Generator) -> Array:
    """Links attract and a few random nodes repel, both with heavy tails, which lets communities come apart.

    Forces are multiplied by reciprocals, since NumPy takes several times as long to divide a complex number.
    """
    size = len(points)
    each_link_once = sparse.triu(graph, 1, format="coo")
    sources = each_link_once.row.astype(np.intp)
    targets = each_link_once.col.astype(np.intp)
    mean_over_links = _mean_over_links(graph, sources, targets)
    points = (4 * points).astype(np.complex64)
    for rate in np.linspace(1.5, 0.02, _STEPS).tolist():
        along = points[targets] - points[sources]
        attraction = mean_over_links @ (along * np.reciprocal(1 + 0.5 * np.abs(along) ** 2))
        away = points - points[rng.integers(size, size=(_REPELLERS, size))]
        squared = np.abs(away) ** 2
        repulsion = 0.9 * (away * np.reciprocal((0.1 + squared) * (1 + squared))).sum(axis=0)
        gravity = 0.002 * points
        points = points + rate * (attraction + repulsion - gravity)
    return points


def _draw(graph: Sparse, rng: np.random.Generator) -> Array:
    """One component of two nodes or more, within the unit disc."""
    size = graph.shape[0]
    if size <= 3:
        return np.asarray(np.exp(2j * np.pi * (np.arange(size) / size + rng.random())))
    is_small = size <= _SMALL
    points = _pivot_mds(graph, rng)
    points = _stress(graph, points) if is_small else _forces(graph, points, rng)
    points -= points.mean()
    radius = np.abs(points)
    rim = radius.max() if is_small else np.quantile(radius, 0.995)
    return np.asarray(points / np.maximum(radius, rim))


def _free_corners(free: Array, side: int, stride: int) -> Array:
    """The cells (places, 2) of a grid at which a square of this side would cover free cells only."""
    windows = np.lib.stride_tricks.sliding_window_view(free, (side, side))[::stride, ::stride]
    return np.asarray(np.argwhere(windows.all(axis=(2, 3))) * stride)


def _pack(sides: Array, anchors: Array) -> Array:
    """Centres for squares on a grid, the first in the middle and each other as near its anchor's direction as is free."""
    reach = np.sqrt((sides**2).sum() / np.pi)
    half = int(2.2 * reach + 2 * sides[1:].max(initial=0) + 2)
    steps = np.arange(2 * half) - half + 0.5
    cells = steps[:, None] + 1j * steps
    free = np.abs(cells) > sides[0] / 2 + 0.2
    centres = np.zeros(len(sides), complex)

    def place(squares: Array, side: int, stride: int, anchor: complex) -> None:
        corners = _free_corners(free, side, stride)
        middles = cells[tuple(corners.T)] + (side - 1) * (0.5 + 0.5j)
        squeezed = middles.real / np.sqrt(_ASPECT) + 1j * middles.imag * np.sqrt(_ASPECT)
        cost = np.abs(squeezed) + 0.7 * np.abs(squeezed - reach * anchor)
        for square, at in zip(squares, np.argsort(cost, kind="stable"), strict=False):
            centres[square] = middles[at]
            left, top = corners[at]
            free[left : left + side, top : top + side] = False

    for side in np.unique(sides[1:])[::-1]:
        are_few = (sides == side).sum() < 40  # so they can afford to try more places, one square at a time
        stride = max(1, side // 3) if are_few else side
        for anchor in np.unique(anchors[1:][sides[1:] == side]):
            squares = 1 + np.flatnonzero((sides[1:] == side) & (anchors[1:] == anchor))
            for batch in [squares] if stride == side else squares[:, None]:
                place(batch, side, stride, anchor)
    return centres


def _anchors(points: Array, component: Array, groups: Array) -> Array:
    """For each component, the direction in which its commonest group lies within the largest component."""
    names, group = np.unique(groups, return_inverse=True)
    if len(names) == 1:
        return np.zeros(component.max() + 1, complex)
    in_largest = np.array([points[(component == 0) & (group == at)].sum() for at in range(len(names))])
    ring = np.argsort(np.angle(in_largest), kind="stable")
    shares = np.bincount(group[component > 0], minlength=len(names)) + 1e-9
    directions = np.zeros(len(names), complex)
    directions[ring] = np.exp(2j * np.pi * (np.cumsum(shares[ring]) - shares[ring] / 2) / shares.sum())
    directions *= np.exp(1j * np.angle(np.vdot(directions, in_largest)))
    sizes = sparse.csr_array((np.ones(len(points)), (component, group)))
    return np.asarray(directions[sizes.argmax(axis=1)])


def layout(graph: Sparse, groups: Array | None = None) -> Array:
    """Positions (nodes, 2) for a symmetric graph.

    Links alone shape each component. `groups` only decide where a small component is put: beside its kind.
    """
    rng = np.random.default_rng(0)
    component = components(graph)
    order = np.argsort(component, kind="stable")
    sizes = np.bincount(component)
    ends = np.cumsum(sizes)
    sorted_graph = sparse.csr_array(graph[order][:, order] > 0)
    points = np.zeros(len(order), complex)
    for start, end in zip((ends - sizes)[sizes > 1], ends[sizes > 1], strict=True):
        points[order[start:end]] = _draw(sorted_graph[start:end, start:end], rng)
    anchors = _anchors(points, component, np.zeros(len(order)) if groups is None else groups)
    sides = np.where(sizes == 1, 1, np.ceil(1.4 * np.sqrt(sizes))).astype(int)
    points = _pack(sides, anchors)[component] + points * ((sides - 0.9) / 2)[component]
    return np.column_stack([points.real, points.imag])


def layout_of_pairs(pairs: Array, nodes: int) -> Array:
    """Positions (nodes, 2) for the graph with these edges (edges, 2), whose direction is ignored."""
    graph = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(nodes, nodes))
    return layout(graph + graph.T)
