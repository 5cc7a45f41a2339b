"""Sets of compositions: regular grids to train on, and random glasses to validate on.

The grids are those of Hu et al., npj Comput. Mater. 6, 25 (2020). Amounts are in mol%.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

from mdgen.chemistry.composition import Composition, formula_units
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError

MAX_GLASSES = 100_000
_TICKS_PER_PERCENT = 100  # random amounts are multiples of 0.01 mol%, so labels are exact
_MAX_ATTEMPTS = 10_000
#: Each of these is the host of a family of glasses without silica.
_OTHER_FORMERS = ("B2O3", "P2O5", "GeO2", "TeO2")
#: These form glasses without silica too, but are more often added to a silicate.
_CONDITIONAL_FORMERS = ("Al2O3", "Ga2O3", "Bi2O3", "V2O5", "As2O3", "Sb2O3")


def hosts_of_systems(systems: Sequence[Sequence[str]]) -> list[str]:
    """The host of each system in a list for which none was given.

    It is SiO2 if the system has it, and else the system's one glass former, as in Na2O-B2O3.
    Oxides that form no glass alone, like Na2O-CaO, can only be meant as additives to silica.

    Raises
    ------
    InputError
        If a system could be meant with or without silica, or has several formers.
    """

    def are_only_additives(oxides: Sequence[str]) -> bool:
        has_former = any(oxide in ("SiO2", *_OTHER_FORMERS) for oxide in oxides)
        may_be_whole = len(oxides) > 1 and any(oxide in _CONDITIONAL_FORMERS for oxide in oxides)
        return not has_former and not may_be_whole

    leaves_out_silica = any(map(are_only_additives, systems))
    hosts = []
    for oxides in systems:
        formers = [oxide for oxide in oxides if oxide in _OTHER_FORMERS]
        if "SiO2" in oxides or (leaves_out_silica and not formers):
            hosts.append("SiO2")
        elif len(formers) == 1 and len(oxides) > 1 and not leaves_out_silica:
            hosts.append(formers[0])
        else:
            raise InputError(
                f"the system '{'-'.join(oxides)}' does not tell its host: give `host:`, which is "
                f"the oxide that fills up to 100 mol%, or add SiO2 to the system"
            )
    return hosts


def grid_size(additives: int, *, step: float = 5, min_host: float = 65) -> int:
    """How many compositions `grid` gives for this number of additives, without building them."""
    return math.comb(_levels(step, min_host), additives)


def grid(
    additives: Sequence[str], *, host: str = "SiO2", step: float = 5, min_host: float = 65
) -> list[Composition]:
    """Every glass with at least one `step` of each additive and at least `min_host` of the host.

    By default one additive gives a binary's 7 glasses, two give a ternary's 21 (its edges are
    the binaries), and none gives the pure host.

    Raises
    ------
    InputError
        If the grid is empty or has more than `MAX_GLASSES` points.
    """
    host, *names = _distinct_oxides([host, *additives])
    size = grid_size(len(names), step=step, min_host=min_host)
    name = "-".join([*names, host])
    if size == 0:
        raise InputError(
            f"the {name} grid is empty: {len(names)} × {step:g} mol% does not fit "
            f"beside {min_host:g} mol% {host}"
        )
    if size > MAX_GLASSES:
        raise InputError(f"the {name} grid has {size:,} glasses; the limit is {MAX_GLASSES:,}")
    if not names:
        return [Composition({host: 1})]
    glasses = []
    for running_totals in combinations(range(1, _levels(step, min_host) + 1), len(names)):
        amounts = [(high - low) * step for low, high in pairwise((0, *running_totals))]
        moles = dict(zip(names, amounts, strict=True))
        glasses.append(Composition({host: max(0, 100 - running_totals[-1] * step), **moles}))
    return glasses


def random_glasses(
    additives: Sequence[str],
    *,
    oxides: int,
    count: int,
    seed: int,
    atoms: int,
    training: Iterable[Composition] = (),
    others: Iterable[Composition] = (),
    host: str = "SiO2",
    min_host: float = 65,
    min_additive: float = 2,
) -> list[Composition]:
    """Distinct glasses of `oxides` oxides each, drawn uniformly over the allowed region.

    Each draw is a hash of `seed`, `oxides` and its place in the list. So a larger `count` keeps
    the earlier glasses, new training data replaces only the draws that it forbids, and a new
    additive replaces only the draws that choose it.

    Parameters
    ----------
    additives
        The pool that each glass takes ``oxides - 1`` from. Its order does not matter.
    atoms
        The box size. A draw must keep its bounds and stay distinct in whole formula units too.
    training
        No draw equals one of these, and no ternary is from a system that has one of these.
    others
        No draw equals one of these either, but their systems stay open.
    """
    host, *pool = _distinct_oxides([host, *additives])
    what = f"random glasses of {oxides} oxides"
    spare = 100 - min_host - (oxides - 1) * min_additive
    if not 0 <= count <= MAX_GLASSES:
        raise InputError(f"{count:,} {what} were asked for; the limit is {MAX_GLASSES:,}")
    if count == 0:
        return []
    if not 2 <= oxides <= len(pool) + 1:
        raise InputError(f"{what} cannot be made from {host} and {', '.join(pool) or 'no other'}")
    if min_host <= 0 or min_additive <= 0 or spare < 0:
        raise InputError(
            f"there are no {what} with at least {min_host:g} mol% {host} and "
            f"{min_additive:g} mol% of each additive; both must be positive and fit into 100"
        )

    rivals = [glass for glass in training if len(glass) == oxides]
    closed = {frozenset(glass) for glass in rivals} if oxides == 3 else set()
    if closed and all(frozenset((host, *pair)) in closed for pair in combinations(pool, 2)):
        raise InputError(
            f"random ternaries come from untrained systems, but every ternary of {host} with "
            f"{', '.join(pool)} is trained: train on fewer, or ask for more oxides"
        )
    rivals += [glass for glass in others if len(glass) == oxides]
    taken = {*rivals, *(Composition(formula_units(glass, atoms)) for glass in rivals)}

    def draw(index: int) -> Composition:
        for attempt in range(_MAX_ATTEMPTS):
            key = f"{seed}/{oxides}/{index}/{attempt}"
            chosen = sorted(pool, key=lambda name: _hash(f"{key}/{name}"))[: oxides - 1]
            if frozenset((host, *chosen)) in closed:
                continue
            extras = _simplex_point(key, len(chosen), spare)
            moles = {name: min_additive + x for name, x in zip(chosen, extras, strict=True)}
            glass = Composition({host: 100 - math.fsum(moles.values()), **moles})
            try:
                built = Composition(formula_units(glass, atoms))
            except InputError:
                continue
            floors = {host: min_host} | dict.fromkeys(chosen, min_additive)
            inside = all(100 * built[name] >= floor - 1e-9 for name, floor in floors.items())
            if inside and glass not in taken and built not in taken:
                taken.update((glass, built))
                return glass
        raise InputError(
            f"a box of {atoms} atoms is too small for {count} distinct {what} outside the "
            f"other sets (found {index}): ask for fewer, more atoms or a wider range"
        )

    return [draw(index) for index in range(count)]


def _hash(key: str) -> int:
    """Random bits that, unlike a library's generator, no upgrade can change."""
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest())


def _simplex_point(key: str, parts: int, most: float) -> list[float]:
    """Amounts that sum to `most` or less: gaps between sorted uniform cuts are uniform there."""
    ticks = math.floor(most * _TICKS_PER_PERCENT + 1e-6)
    cuts = sorted(_hash(f"{key}/{part}") % (ticks + 1) for part in range(parts))
    return [(high - low) / _TICKS_PER_PERCENT for low, high in pairwise((0, *cuts))]


def _levels(step: float, min_host: float) -> int:
    if not 1e-4 <= step <= 100:
        raise InputError(f"a grid's step must be from 0.0001 to 100 mol%, not {step:g}")
    if not 0 <= min_host <= 100:
        raise InputError(f"a grid's min_host must be from 0 to 100 mol%, not {min_host:g}")
    return math.floor((100 - min_host) / step + 1e-9)


def _distinct_oxides(written: Sequence[str]) -> list[str]:
    names = [parse_oxide(name).formula for name in written]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name} is given twice among the host {names[0]} and its additives")
    return names
