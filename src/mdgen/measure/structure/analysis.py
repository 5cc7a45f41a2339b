"""From atoms in a periodic cell to a `Structure`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement

import numpy as np

from mdgen.constants import G_CM3_PER_AMU_A3, Floats, Integers
from mdgen.errors import InputError
from mdgen.forcefield.field import element_of
from mdgen.measure.structure import radial, scattering
from mdgen.measure.structure.neighbours import find_bonds
from mdgen.measure.structure.network import ANGLE_EDGES_DEG, OXYGEN_KINDS, Tally
from mdgen.measure.structure.record import Structure
from mdgen.simulate.box import Box

#: Raise it when a change here or in `cooling` alters a stored number.
STRUCTURE_REVISION = 2
FORMERS = ("Si", "B", "Al", "P", "Ge")
R_MAX_A = 15.0
_LONGEST_R_MAX_A = 50.0
_HALOGENS = ("F", "Cl", "Br", "I")
_LIGANDS = ("O", *_HALOGENS, "N", "S", "Se", "Te")
_BINS_JOINED = 4


def structure_scalars(box: Box) -> dict[str, float]:
    """`Structure.scalars` with the default settings, without the cost of long-range curves."""
    return measure_structure(box, r_max_A=radial.SHELL_REACH_A).scalars


def measure_structure(
    frames: Box | Callable[[], Iterable[Box]],
    *,
    cutoffs_A: Mapping[str, float] | None = None,
    formers: Sequence[str] | None = None,
    r_max_A: float = R_MAX_A,
) -> Structure:
    """Pair distributions, structure factors, bonds and network, by element.

    Parameters
    ----------
    frames
        A box, or a function that yields boxes with the same atoms. It is called twice, since the
        cutoffs come from g(r) over all frames, and one frame is held at a time.
    cutoffs_A
        Longest bond of an element, keyed ``Na`` or ``Na-O``, in place of the first minimum.
    formers
        The elements of the network; by default those of `FORMERS` that are there.
    r_max_A
        The range of g(r), which sets the resolution of S(q) and changes nothing else.

    Raises
    ------
    InputError
        If atoms overlap, or a setting is out of range or names an element that is not there.
    """
    if not radial.SHELL_REACH_A <= r_max_A <= _LONGEST_R_MAX_A:
        raise InputError(
            f"the range of g(r) must be from {radial.SHELL_REACH_A:g} to {_LONGEST_R_MAX_A:g} Å, "
            f"not {r_max_A:g}"
        )

    def boxes() -> Iterator[Box]:
        return map(_by_element, [frames] if isinstance(frames, Box) else frames())

    first = next(boxes())
    elements = first.species
    atoms_of = dict(zip(elements, np.bincount(first.kinds).tolist(), strict=True))
    ligand = _ligand(atoms_of)
    centres = [name for name in elements if name not in (ligand, "O", *_HALOGENS)]
    if ligand not in _LIGANDS or not centres:  # a metal or an element binds its own kind
        centres = list(elements)
    tally = Tally(centres, ligand, _formers(formers, centres, ligand))
    chosen_A = _chosen_cutoffs(cutoffs_A or {}, centres, ligand)

    # The first pass over the frames gives g(r), and from it the longest bond of each element.
    pairs = radial.pair_distribution(boxes(), r_max_A=r_max_A)
    to_ligand = dict(zip(elements, pairs.g[:, elements.index(ligand)], strict=True))
    found_A = {
        name: chosen_A.get(name) or radial.first_minimum_A(to_ligand[name]) for name in centres
    }

    # The second pass counts the bonds.
    by_kind_A = np.array([found_A.get(name) or 0.0 for name in elements])
    for box in boxes():
        tally.add(box, find_bonds(box, elements.index(ligand), by_kind_A))
    cutoffs = {f"{name}-{ligand}": cutoff for name, cutoff in found_A.items() if cutoff}
    return _summarise(atoms_of, pairs, tally, cutoffs)


def _by_element(box: Box) -> Box:
    """The box with one kind for each element that it holds: formers first and oxygen last."""
    elements = [element_of(name) for name in box.species]
    held = {elements[kind] for kind in np.flatnonzero(np.bincount(box.kinds))}
    order = [name for name in FORMERS if name in held]
    order += sorted(held - set(FORMERS), key=lambda name: (name == "O", name))
    kinds = np.array([order.index(name) if name in held else -1 for name in elements])
    return Box(tuple(order), kinds[box.kinds], box.positions_A, box.cell_A)


def _ligand(atoms_of: dict[str, int]) -> str:
    """The element that bonds go to.

    It is the first of `_LIGANDS` that makes up a tenth of the anions. Where there are no anions, it
    is the commonest element.
    """
    anions = {name: atoms_of[name] for name in _LIGANDS if name in atoms_of}
    for name, atoms in anions.items():
        if atoms >= sum(anions.values()) / 10:
            return name
    return max(atoms_of, key=lambda name: atoms_of[name])


def _formers(named: Sequence[str] | None, centres: list[str], ligand: str) -> list[str]:
    """The formers that the user has named, or else the usual ones, among those that are there."""
    cations = [name for name in centres if ligand == "O" and name != "O"]
    for name in named or ():
        if name not in cations:
            held = ", ".join(cations) or "none"
            raise InputError(f"former '{name}' is not among the cations bound to oxygen ({held})")
    return [name for name in cations if name in (FORMERS if named is None else named)]


def _chosen_cutoffs(
    cutoffs_A: Mapping[str, float], centres: list[str], ligand: str
) -> dict[str, float]:
    """The user's cutoffs by element, whether they were keyed Na, Na-O or O-Na."""
    spellings = {
        spelling: name
        for name in centres
        for spelling in (name, f"{name}-{ligand}", f"{ligand}-{name}")
    }
    for bond, cutoff_A in cutoffs_A.items():
        if bond not in spellings:
            bonds = ", ".join(f"{name}-{ligand}" for name in centres)
            raise InputError(f"cutoff '{bond}' is for none of the bonds here, which are {bonds}")
        if not 0.5 <= cutoff_A <= radial.SHELL_REACH_A:
            raise InputError(
                f"cutoff '{bond}' must be from 0.5 to {radial.SHELL_REACH_A:g} Å, not {cutoff_A:g}"
            )
    return {spellings[bond]: float(cutoff_A) for bond, cutoff_A in cutoffs_A.items()}


def _summarise(
    elements: dict[str, int],
    pairs: radial.PairDistribution,
    tally: Tally,
    cutoff_A: dict[str, float],
) -> Structure:
    from ase.data import atomic_masses, atomic_numbers

    mass_amu = sum(atomic_masses[atomic_numbers[name]] * n for name, n in elements.items())
    fractions = {
        name: {number: atoms[number] / sum(atoms.values()) for number in sorted(atoms)}
        for name, atoms in tally.coordination.items()
    }
    lengths_A = {f"{name}-{tally.ligand}": each for name, each in tally.lengths_A.items()}
    coordination = {
        name: sum(number * share for number, share in shares.items())
        for name, shares in fractions.items()
    }
    sizes = np.arange(len(tally.rings))
    oxygen, rings = {}, {}
    if tally.formers:
        oxygen = dict(zip(OXYGEN_KINDS, _shares(tally.oxygen), strict=True))
        former_atoms = pairs.frames * sum(elements[name] for name in tally.formers)
        rings = dict(enumerate((tally.rings[2:] / former_atoms).tolist(), start=2))
    return Structure(
        atoms=sum(elements.values()),
        frames=pairs.frames,
        elements=elements,
        density_g_cm3=float(mass_amu / pairs.volume_A3 * G_CM3_PER_AMU_A3),
        ligand=tally.ligand,
        formers=tally.formers,
        cutoff_A=cutoff_A,
        coordination=coordination,
        coordination_fractions=fractions,
        bond_length_A={bond: each.mean for bond, each in lengths_A.items()},
        bond_spread_A={bond: each.spread for bond, each in lengths_A.items()},
        angle_deg={angle: each.mean for angle, each in tally.angles_deg.items()},
        angle_spread_deg={angle: each.spread for angle, each in tally.angles_deg.items()},
        oxygen=oxygen,
        qn={name: _shares(atoms) for name, atoms in tally.qn.items()},
        n4=fractions["B"].get(4, 0.0) if "B" in fractions and tally.ligand == "O" else None,
        rings_per_former=rings,
        ring_size_mean=float(np.average(sizes, weights=tally.rings)) if tally.rings.any() else None,
        curves=_curves(list(elements), np.array(list(elements.values())), pairs, tally),
    )


def _curves(
    elements: list[str], counts: Integers, pairs: radial.PairDistribution, tally: Tally
) -> dict[str, dict[str, Floats]]:
    def by_pair(partials: Floats) -> dict[str, Floats]:
        kinds = combinations_with_replacement(range(len(elements)), 2)
        return {f"{elements[a]}-{elements[b]}": partials[a, b] for a, b in kinds}

    r_A, g = pairs.binned(_BINS_JOINED)
    partials = scattering.partial_structure_factors(pairs, int(counts.sum()))
    totals = scattering.total_structure_factors(partials, elements, counts)
    return {
        "gr": {"r_A": r_A.round(6), **by_pair(g)},
        "sq": {"q_per_A": scattering.Q_PER_A.copy(), **totals, **by_pair(partials)},
        "angles": {
            "angle_deg": ANGLE_EDGES_DEG[:-1] + 0.5,
            **{angle: each / each.sum() for angle, each in tally.angle_counts.items()},
        },
    }


def _shares(counts: Floats) -> list[float]:
    return (counts / counts.sum()).tolist()
