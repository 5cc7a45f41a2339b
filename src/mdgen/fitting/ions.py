"""The bond lengths that an ion should have, and a first guess at an ion that a potential lacks."""

import math

import numpy as np

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.periodic_table import shannon_radii_A
from mdgen.forcefield.potential import OXYGEN, Potential, Species

OXYGEN_RADIUS_A = 1.36  # Shannon's, with three neighbours
#: The edge of a SiO4 tetrahedron, which is where oxygens touch.
OXYGEN_CONTACT_A = 2.63


def bond_length_A(oxide: str, coordination: float) -> float:
    """The mean cation-oxygen distance at this coordination.

    It is the sum of the ionic radii of Shannon, Acta Cryst A32, 751 (1976), which come from
    diffraction, interpolated between the coordinations that he lists.
    """
    ion = parse_oxide(oxide)
    radii_A = shannon_radii_A(ion.element, ion.valence)
    return OXYGEN_RADIUS_A + float(np.interp(coordination, list(radii_A), list(radii_A.values())))


def usual_coordination(oxide: str) -> tuple[float, float]:
    """The range of coordination that an ion of this size takes in glass."""
    radius_A = bond_length_A(oxide, 6) - OXYGEN_RADIUS_A
    if radius_A < 0.3:  # boron
        return 3, 4
    if radius_A < 0.55:  # the other network formers
        return 4, 4.5
    return (4, 6) if radius_A < 0.88 else (5, 8)


def contact_A(potential: Potential, species: str) -> float:
    """Roughly where this species touches an oxygen."""
    ion = potential.species[species]
    if ion.trends and ion.trends.contact_A:
        return ion.trends.contact_A
    return _usual_bond_A(ion.oxide) if ion.oxide else OXYGEN_CONTACT_A


def _usual_bond_A(oxide: str) -> float:
    return bond_length_A(oxide, sum(usual_coordination(oxide)) / 2)


def species_name(potential: Potential, oxide: str) -> str:
    """The name that the ion of `oxide` has in this potential, or would get."""
    if oxide in potential.species_of_oxide:
        return potential.species_of_oxide[oxide]
    ion = parse_oxide(oxide)
    has_two_valences = ion.element == "Fe" or ion.element in potential.species
    return f"{ion.element}{ion.valence}+" if has_two_valences else ion.element


def with_ion(potential: Potential, oxide: str, models: list[str]) -> Potential:
    """The potential with a guess for the ion of `oxide`, made from the most similar of `models`.

    The charge goes with the valence. The model's term with oxygen is stretched to the new bond
    length, and scaled like the Coulomb attraction that it has to balance there.

    Parameters
    ----------
    models
        Oxides that the potential has.
    """
    valence, bond_A = parse_oxide(oxide).valence, _usual_bond_A(oxide)

    def unlikeness(other: str) -> float:
        in_valence = abs(math.log(parse_oxide(other).valence / valence))
        return in_valence + 3 * abs(math.log(_usual_bond_A(other) / bond_A))

    model_oxide = min(models, key=unlikeness)
    model_name = potential.species_of_oxide[model_oxide]
    charge_ratio = valence / parse_oxide(model_oxide).valence
    stretch = bond_A / _usual_bond_A(model_oxide)
    model = potential.species[model_name]
    trends = model.trends
    if trends and trends.contact_A:
        trends = trends.model_copy(update={"contact_A": trends.contact_A * stretch})
    species = Species(
        oxide=oxide,
        charge_e=potential.fixed_charges_e[model_name] * charge_ratio,
        longest_timestep_fs=model.longest_timestep_fs,
        trends=trends,
    )
    term = potential.oxygen_term(model_name).scaled(length=stretch, energy=charge_ratio / stretch)
    name = species_name(potential, oxide)
    return potential.changed(
        species=potential.species | {name: species},
        pairs=potential.pairs | {f"{name}-{OXYGEN}": term},
    )
