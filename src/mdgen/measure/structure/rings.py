"""Primitive rings of the network of formers.

Two formers are linked if they share an oxygen. A ring is primitive if no two of its formers are
joined by a path shorter than the ring's own (Franzblau, Phys Rev B 44, 4925 (1991)). The search is
in the infinite periodic network, where a site is an atom and a cell. So a path that only closes
through the boundary is no ring, and a unit cell gives the same answer as its supercells.
"""

from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.errors import InputError
from mdgen.measure.structure.neighbours import Bonds, pairs_sharing, spans

LARGEST_RING = 12
_DEPTH = LARGEST_RING // 2
_MOST_LINKS = 20  # a former has 13 in corundum
_ROOTS_AT_ONCE = 256


def count_rings(bonds: Bonds) -> Floats:
    """Primitive rings per cell, indexed by their number of formers, from the formers' bonds.

    Two formers that share an edge or a face are one ring of two. Three formers around one oxygen
    are not a ring.
    """
    counts = np.zeros(LARGEST_RING + 1)
    first, second = pairs_sharing(bonds.ligand)
    if not len(first):
        return counts
    network = _Network(bonds, first, second)
    counts[2] = (network.shared_oxygens > 1).sum() / 2
    for start in range(0, network.formers, _ROOTS_AT_ONCE):
        roots = np.arange(start, min(start + _ROOTS_AT_ONCE, network.formers))
        for depth in range(1, _DEPTH + 1):
            for size, count in _rings_from(network, roots, depth).items():
                counts[size] += count
    # Three formers around one oxygen were counted as a ring of three, and are taken off again. Such
    # a trio shows as two links that start from one bond, and does so in six orders.
    one, other = pairs_sharing(first)
    links = len(network.shared_oxygens)
    trios = _distinct(network.link_of_pair[one] * links + network.link_of_pair[other])
    counts[3] -= len(trios) / 6
    return counts.round(6) + 0.0


class _Network:
    """Links, and the distance in links between any two sites up to `_DEPTH` apart.

    Sites and pairs of sites are single integers, so that NumPy can sort and search them:

    - A cell is ``(a * base + b) * base + c`` for its indices a, b and c. The base is so large that
      adding two such numbers adds their indices.
    - A site is ``cell * formers + atom``.
    - A pair of sites is first moved until its first site is in the home cell. That site is then
      just an atom, which `_pack` joins with the second site.

    Parameters
    ----------
    first, second
        The indices of every two bonds that share an oxygen. Each such pair makes a link.
    """

    def __init__(self, bonds: Bonds, first: Integers, second: Integers) -> None:
        atoms, former = np.unique(bonds.centre, return_inverse=True)
        self.formers = len(atoms)
        shift = bonds.shift[first] - bonds.shift[second]
        base = 2 * (LARGEST_RING + 1) * max(1, int(np.abs(shift).max())) + 1
        self._sites = base**3 * self.formers
        site = shift @ np.array([base**2, base, 1]) * self.formers + former[second]
        links, self.link_of_pair, self.shared_oxygens = np.unique(
            self._pack(former[first], site), return_inverse=True, return_counts=True
        )
        if len(links) > _MOST_LINKS * self.formers:
            raise InputError(
                f"each former shares oxygen with {len(links) / self.formers:.0f} others, and rings "
                f"are counted up to {_MOST_LINKS}; shorten the cutoffs or name fewer formers"
            )
        origin, site = self._unpack(links)
        # Adding a move to a site gives a neighbour. An atom's moves lie side by side in `_moves`.
        self._moves = site - origin
        self._degree = np.bincount(origin, minlength=self.formers)
        self._first_move = np.cumsum(self._degree) - self._degree

        roots = np.arange(self.formers)
        parts = [
            self._search(roots[start : start + _ROOTS_AT_ONCE])
            for start in range(0, self.formers, _ROOTS_AT_ONCE)
        ]
        self._pairs = np.concatenate([pairs for pairs, _ in parts])
        self._distances = np.concatenate([distances for _, distances in parts])

    def step(self, sites: Integers) -> tuple[Integers, Integers]:
        """Every neighbour of `sites`, as the index of the site that it is next to, and itself."""
        atoms = sites % self.formers
        source, move = spans(self._first_move[atoms], self._degree[atoms])
        return source, sites[source] + self._moves[move]

    def distance(self, start: Integers, end: Integers) -> np.ndarray:
        """The number of links from each start to its end, or -1 if it is over `_DEPTH`."""
        atom = start % self.formers
        pair = self._pack(atom, end - (start - atom))
        place = np.searchsorted(self._pairs, pair).clip(max=len(self._pairs) - 1)
        return np.where(self._pairs[place] == pair, self._distances[place], -1)

    def shell(self, roots: Integers, depth: int) -> tuple[Integers, Integers]:
        """Every root and site that are `depth` links apart. The roots are consecutive atoms."""
        ends = np.array([roots[0], roots[-1] + 1]) * self._sites
        part = slice(*np.searchsorted(self._pairs, ends))
        return self._unpack(self._pairs[part][self._distances[part] == depth])

    def _search(self, roots: Integers) -> tuple[Integers, np.ndarray]:
        """Search outwards from all roots at once. Returns sorted pairs, and their distances."""
        shells = [self._pack(roots, roots)]
        for _ in range(_DEPTH):
            root, site = self._unpack(shells[-1])
            source, reached = self.step(site)
            pairs = _distinct(self._pack(root[source], reached))
            # A step can only lead back into the last two shells.
            known = np.concatenate(shells[-2:])
            shells.append(pairs[~np.isin(pairs, known, assume_unique=True, kind="sort")])
        pairs = np.concatenate(shells)
        order = np.argsort(pairs, kind="stable")
        depths = np.arange(_DEPTH + 1, dtype=np.int8)
        return pairs[order], np.repeat(depths, [len(shell) for shell in shells])[order]

    def _pack(self, atom: Integers, site: Integers) -> Integers:
        return atom * self._sites + site + self._sites // 2

    def _unpack(self, pair: Integers) -> tuple[Integers, Integers]:
        atom, rest = np.divmod(pair, self._sites)
        return atom, rest - self._sites // 2


class _Walks(NamedTuple):
    """Candidate rings, each traced by two walkers that stay opposite each other.

    One walker goes out from `root` to `goal`, and is now at `outward`. The other comes home to
    `root` by the far side, and is now at `homeward`. Each field has one entry for each candidate.
    """

    root: Integers
    goal: Integers
    outward: Integers
    homeward: Integers
    #: How often the ring has met the root's atom, in any cell.
    visits: Integers

    def where(self, chosen: np.ndarray) -> _Walks:
        return _Walks(*(column[chosen] for column in self))


def _rings_from(network: _Network, roots: Integers, depth: int) -> dict[int, float]:
    """Rings of 2 `depth` and 2 `depth` + 1 formers whose lowest atom is one of `roots`."""
    root, far = network.shell(roots, depth)
    lowest = far % network.formers >= root
    root, far = root[lowest], far[lowest]
    source, beside = network.step(far)
    distance = network.distance(root[source], beside)
    # In a ring of even size, a site with two ways home lies opposite the root. In one of odd size,
    # a link lies there whose two ends are equally far.
    forked = np.bincount(source[distance == depth - 1], minlength=len(far)) > 1
    level = (distance == depth) & (beside % network.formers >= root[source])
    starts = {
        2 * depth: (root[forked], far[forked], far[forked]),
        2 * depth + 1: (root[source[level]], beside[level], far[source[level]]),
    }
    counts = {}
    for size, (home, goal, start) in starts.items():
        if 2 < size <= LARGEST_RING:
            walks = _Walks(
                root=home, goal=goal, outward=home, homeward=start, visits=np.zeros_like(home)
            )
            counts[size] = _walk_round(network, walks, size)
    return counts


def _walk_round(network: _Network, walks: _Walks, size: int) -> float:
    """Count the primitive rings of this size that the walks lead to.

    A ring is primitive if opposite sites are never nearer than half its size. So the two walkers
    step in turn, in every way that they can, and a walk is dropped once they come nearer than that.
    """
    depth, formers = size // 2, network.formers

    def moves(sites: Integers, ends: Integers, left: int) -> tuple[Integers, Integers]:
        """The steps from `sites` after which their `ends` are `left` links away."""
        source, reached = network.step(sites)
        lowest = reached % formers >= walks.root[source]
        source, reached = source[lowest], reached[lowest]
        nearer = network.distance(ends[source], reached) == left
        return source[nearer], reached[nearer]

    def opposite() -> np.ndarray:
        return network.distance(walks.outward, walks.homeward) == depth

    if size % 2:
        walks.visits[:] = walks.homeward % formers == walks.root
    for left in reversed(range(depth)):
        source, reached = moves(walks.outward, walks.goal, left)
        walks = walks.where(source)._replace(outward=reached)
        if size % 2:
            walks = walks.where(opposite())
        source, reached = moves(walks.homeward, walks.root, left)
        walks = walks.where(source)._replace(homeward=reached)
        walks = walks.where(opposite())
        walks.visits[:] += walks.outward % formers == walks.root
        walks.visits[:] += walks.homeward % formers == walks.root
    # Each ring was found in both directions, and once from every image of its lowest atom.
    return float((1 / walks.visits).sum() / 2)


def _distinct(values: Integers) -> Integers:
    """As `numpy.unique`, whose hashing takes several times as long as this sort."""
    values = np.sort(values)
    return values[np.diff(values, prepend=values[:1] - 1) != 0]
