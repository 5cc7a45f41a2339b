"""The density and elastic constants of any periodic structure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

import numpy as np

from mdgen.chemistry.composition import Composition
from mdgen.errors import InputError, SimulationError
from mdgen.files import atomic_write, check_target, user_path
from mdgen.forcefield.field import ForceField
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.measure.elastic import Method, measure_elastic
from mdgen.measure.moduli import moduli
from mdgen.measure.vacuum import describe_vacuum
from mdgen.results.glasses import ElasticResult
from mdgen.runs.conditions import range_notes
from mdgen.simulate.box import Box
from mdgen.structure_files.boxes import CellSize, periodic_box
from mdgen.structure_files.frames import read_frames
from mdgen.structure_files.valences import species_of_atoms

if TYPE_CHECKING:
    from ase import Atoms

_CLOSEST_ATOMS_A = 0.7
#: A structure that changes by more than this in volume, or in any length, has become another one.
_LARGEST_CHANGE = 0.15


def elastic(
    structure: str | Path | Atoms,
    *,
    potential: str | Path | Potential = "teter",
    method: str = "hessian",
    format: str | None = None,
    elements: Sequence[str] | None = None,
    cell_A: CellSize | None = None,
    valences: Mapping[str, int] | None = None,
    threads: int = 1,
    out: str | Path | None = None,
    force: bool = False,
    on_strain: Callable[[int, int], None] | None = None,
) -> ElasticResult:
    """Relax cell and ions at 0 K, and measure the density and the stiffness.

    Parameters
    ----------
    structure
        ASE atoms, or a file that ASE reads; of a trajectory, the last frame.
    method
        ``hessian`` or ``strain``.
    format
        ASE's name for the file's format, where its ending does not tell.
    elements
        Those of the atom types 1, 2, ... of a LAMMPS file that does not name them. One
        may have a valence, like ``Fe3+``.
    cell_A
        For a structure without a cell: the edge of a cube, three edges, or those and three angles.
    valences
        Like ``{"Fe": 3}``, for an element that the potential has in several valences. Without it,
        the structure's partial charges tell them.
    out, force
        A file for the relaxed structure, in extended XYZ, and whether it may replace one.
    on_strain
        Hears how many of how many strains the ``strain`` method has done.

    Returns
    -------
    What ``mdgen elastic --json`` prints. ``stiffness_GPa`` is along the structure's own axes.

    Raises
    ------
    InputError
        If the structure is unreadable, not periodic or not neutral, has vacuum or overlapping
        atoms, or has an element that the potential lacks or whose valence is unknown.
    SimulationError
        If it does not relax to a stable minimum, or turns into another structure on the way.
    """
    if method not in get_args(Method):
        raise InputError(f"method must be {' or '.join(get_args(Method))}, not '{method}'")
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    path = user_path(structure) if isinstance(structure, str | Path) else None
    if out is not None:
        check_target(user_path(out), [path] if path else [], force)
    potential = potential if isinstance(potential, Potential) else load_potential(potential)
    try:
        atoms = _last_frame(path, format, elements) if path else cast("Atoms", structure)
        box = periodic_box(atoms, cell_A)
        species = species_of_atoms(atoms, potential, valences)
        units = potential.units_of_atoms(species)
        force_field = potential.force_field(units)
        kinds = np.array([force_field.species.index(name) for name in species])
        box = replace(box, species=force_field.species, kinds=kinds)
        _check_can_be_relaxed(box, force_field)
    except InputError as error:
        raise InputError(f"{structure}: {error}" if path else str(error)) from None

    result = measure_elastic(
        box,
        force_field,
        method=cast(Method, method),
        threads=threads,
        on_strain=on_strain,
        check_relaxed=lambda relaxed: _check_is_same_structure(box, relaxed, force_field),
    )
    if out is not None:
        with atomic_write(user_path(out)) as scratch:
            result.box.to_atoms(force_field.charges_e).write(scratch, format="extxyz")
    values = {
        "density_g_cm3": result.density_g_cm3,
        **moduli(result.stiffness_GPa),
        "stiffness_GPa": result.stiffness_GPa.tolist(),
    }
    return cast(
        ElasticResult,
        {
            "composition": Composition.from_formula_units(units).label,
            "atoms": len(box),
            "potential": potential.name,
            "method": method,
            "in_validated_range": not range_notes(potential, units),
            "notes": range_notes(potential, units),
            "measured_at_K": 0.0,
            "measured_at_GPa": 0.0,
            "initial_density_g_cm3": force_field.density_g_cm3(box.kinds, box.volume_A3),
            **values,
            **{f"{key}_std": None for key in values},  # one structure has no replicas
            "cell_A": result.box.cell_A.tolist(),
            "checks": result.checks,
        },
    )


def _last_frame(path: Path, format: str | None, elements: Sequence[str] | None) -> Atoms:
    for atoms in read_frames(path, slice(-1, None), format, elements):
        return atoms
    raise InputError("it has no frame")


def _check_can_be_relaxed(box: Box, force_field: ForceField) -> None:
    """Raise an `InputError` unless the box is a bulk solid whose atoms do not overlap."""
    from mdgen.simulate.health import check_volume

    i, j, apart_A = box.close_pairs(_CLOSEST_ATOMS_A)
    if len(i):
        distance_A = np.linalg.norm(apart_A[0])
        raise InputError(f"atoms {i[0] + 1} and {j[0] + 1} are only {distance_A:.2f} Å apart")
    if vacuum := describe_vacuum(box):
        raise InputError(f"{vacuum}, and elastic constants need a bulk solid that fills its cell")
    try:
        check_volume(box, force_field, temperature_K=None)
    except SimulationError:
        density = force_field.density_g_cm3(box.kinds, box.volume_A3)
        raise InputError(f"{density:.3g} g/cm³ is no bulk solid; are its lengths in Å?") from None


def _check_is_same_structure(given: Box, relaxed: Box, force_field: ForceField) -> None:
    """Raise a `SimulationError` if the relaxation has turned the structure into another one."""
    volume_change = relaxed.volume_A3 / given.volume_A3 - 1
    deformation = np.linalg.solve(given.cell_A, relaxed.cell_A)
    length_change = np.abs(np.linalg.svdvals(deformation) - 1).max()
    if max(abs(volume_change), length_change) > _LARGEST_CHANGE:
        before = force_field.density_g_cm3(given.kinds, given.volume_A3)
        after = force_field.density_g_cm3(relaxed.kinds, relaxed.volume_A3)
        raise SimulationError(
            "transformed",
            f"the potential does not hold this structure: it relaxes from {before:.2f} to "
            f"{after:.2f} g/cm³, which is {volume_change:+.0%} in volume and up to "
            f"{length_change:.0%} in length. Try another potential, or if this is a melt, cool it",
        )
