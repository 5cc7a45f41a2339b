"""The density and elastic constants of any periodic structure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np

from mdgen.chemistry.composition import Composition
from mdgen.errors import InputError, SimulationError
from mdgen.files import atomic_write, check_target, user_path
from mdgen.forcefield.field import ForceField
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.measure.elastic import Method, measure_elastic
from mdgen.measure.moduli import moduli
from mdgen.simulate.box import Box
from mdgen.structures.boxes import periodic_box
from mdgen.structures.frames import read_frames

if TYPE_CHECKING:
    from ase import Atoms

_CLOSEST_ATOMS_A = 0.7


def elastic(
    structure: str | Path | Atoms,
    *,
    potential: str | Path | Potential = "teter",
    method: str = "hessian",
    format: str | None = None,
    elements: Sequence[str] | None = None,
    threads: int = 1,
    out: str | Path | None = None,
    force: bool = False,
    on_strain: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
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
        Those of the atom types 1, 2, ... of a LAMMPS file that does not name them.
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
        If the structure is unreadable, not periodic or not neutral, has overlapping atoms, or has
        an element that the potential lacks or knows in two valences.
    SimulationError
        If it does not relax to a stable minimum.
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
        box = periodic_box(atoms)
        units = potential.units_of_atoms(atoms.get_chemical_symbols())
        force_field = potential.force_field(units)
        box = _for_force_field(box, force_field)
    except InputError as error:
        raise InputError(f"{structure}: {error}" if path else str(error)) from None

    result = measure_elastic(
        box, force_field, method=cast(Method, method), threads=threads, on_strain=on_strain
    )
    if out is not None:
        with atomic_write(user_path(out)) as scratch:
            result.box.to_atoms().write(scratch, format="extxyz")
    values = {
        "density_g_cm3": result.density_g_cm3,
        **moduli(result.stiffness_GPa),
        "stiffness_GPa": result.stiffness_GPa.tolist(),
    }
    return {
        "composition": Composition.from_formula_units(units).label,
        "atoms": len(box),
        "potential": potential.name,
        "method": method,
        **values,
        **{f"{key}_std": None for key in values},  # one structure has no replicas
        "cell_A": result.box.cell_A.tolist(),
        "checks": result.checks,
    }


def _last_frame(path: Path, format: str | None, elements: Sequence[str] | None) -> Atoms:
    for atoms in read_frames(path, slice(-1, None), format, elements):
        return atoms
    raise InputError("it has no frame")


def _for_force_field(box: Box, force_field: ForceField) -> Box:
    """The box with the force field's kinds, unless no relaxation could start from it."""
    from mdgen.simulate.health import check_volume

    kinds = np.array([force_field.elements.index(name) for name in box.species])[box.kinds]
    box = replace(box, species=force_field.species, kinds=kinds)
    try:
        check_volume(box, force_field, temperature_K=None)
    except SimulationError:
        density = force_field.density_g_cm3(kinds, box.volume_A3)
        raise InputError(f"{density:.3g} g/cm³ is no bulk solid; are its lengths in Å?") from None
    i, j, apart_A = box.close_pairs(_CLOSEST_ATOMS_A)
    if len(i):
        distance_A = np.linalg.norm(apart_A[0])
        raise InputError(f"atoms {i[0] + 1} and {j[0] + 1} are only {distance_A:.2f} Å apart")
    return box
