"""The two ways that LAMMPS gets its forces, and the check of one against the other."""

from typing import NamedTuple

import numpy as np

from mdgen.constants import BAR_PER_GPA, GPA_PER_EV_A3, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.kernel.forces import DYNAMICS, STATICS, Accuracy, Kernel
from mdgen.simulate.box import Box
from mdgen.simulate.engine import Engine
from mdgen.simulate.lammps_session import Session, readable_by_lammps
from mdgen.simulate.schedule import Schedule

TABLE_POINTS = 6000
TABLE_FROM_A = 0.4
#: Several times what either path is set to reach; beyond it something is broken.
LARGEST_FORCE_ERROR_EV_A, LARGEST_STRESS_ERROR_GPA = 5e-3, 0.1


class Coulomb(NamedTuple):
    """A setting of LAMMPS's long-range solver."""

    cutoff_A: float
    commands: str


#: For MD: each gives forces within about 1e-3 eV/Å RMS. Ewald has the cutoff of Hu et al.
SOLVERS = {
    "pppm": Coulomb(8.0, "kspace_style pppm 5e-5\nkspace_modify order 6"),
    "ewald": Coulomb(12.0, "kspace_style ewald 5e-5"),
}
#: A hundred times closer, in time linear in the number of atoms.
CONVERGED = Coulomb(12.0, "pair_modify table 0\nkspace_style pppm 3e-7\nkspace_modify order 7")


class Evaluation(NamedTuple):
    """One configuration's energy, (atoms, 3) forces, and virial pressure in Voigt order."""

    energy_eV: float
    forces_eV_A: Floats
    pressure_GPa: Floats


def table_radii_A(cutoff_A: float, points: int = TABLE_POINTS) -> Floats:
    """Where LAMMPS's tables have their points."""
    return np.sqrt(np.linspace(TABLE_FROM_A**2, cutoff_A**2, points))


def load_table(session: Session, coeff: str, r_A: Floats, energy: Floats, force: Floats) -> None:
    """Give LAMMPS a table at `table_radii_A`; `coeff` is what precedes the file in pair_coeff."""
    rows = zip(range(1, len(r_A) + 1), r_A.tolist(), energy.tolist(), force.tolist(), strict=True)
    header = f"PAIR\nN {len(r_A)} RSQ {TABLE_FROM_A} {r_A[-1]:.12g}\n\n"
    with readable_by_lammps(header + "".join(map("%d %.9f %.15e %.15e\n".__mod__, rows))) as path:
        session.command(f"pair_coeff {coeff} {path} PAIR")


def use_lammps_forces(session: Session, force_field: ForceField, coulomb: Coulomb) -> None:
    """LAMMPS's splines of the short-range terms, and its own sum of a full Coulomb term."""
    tables, in_full = f"table spline {TABLE_POINTS}", not force_field.wolf_coulomb
    overlay = f"hybrid/overlay coul/long {coulomb.cutoff_A} {tables}\npair_coeff * * coul/long"
    session.command(f"""
        pair_style {overlay if in_full else tables}
        neighbor 1.5 bin
        neigh_modify delay 0 every 1 check yes one 10000
    """)
    r_A = table_radii_A(force_field.range_A)
    for i, j in force_field.short_range_pairs:
        energy = force_field.short_range_energy_eV(i, j, r_A)
        force = force_field.short_range_force_eV_A(i, j, r_A)
        load_table(session, f"{i + 1} {j + 1} {'table' if in_full else ''}", r_A, energy, force)
    if in_full:
        session.command(coulomb.commands)


def use_kernel_forces(
    session: Session, force_field: ForceField, box: Box, schedule: Schedule, threads: int
) -> None:
    """The kernel. It works out the energy only on the steps that are sampled."""
    kernel = Kernel(force_field, session.kinds_in_memory, box.cell_A, DYNAMICS, threads)
    lengths_A, sample_every = np.einsum("ii->i", kernel.cell_A), schedule.sample_every

    def compute(step: int, sides_A: Floats, x: Floats, forces: Floats) -> tuple[float, Floats]:
        lengths_A[:] = sides_A
        with_energy = step % sample_every == 0
        kernel.compute(x, forces, with_energy=with_energy, outer_weight=schedule.outer_weight(step))
        return kernel.energy_eV if with_energy else np.nan, kernel.virial_eV

    session.take_forces_from(compute)


def use_forces(
    session: Session, force_field: ForceField, box: Box, engine: Engine, schedule: Schedule
) -> None:
    """Create an untilted box in LAMMPS, with the forces that `engine` asks for."""
    session.create(box, force_field.charges_e, force_field.masses_amu, tilted=False)
    if engine.forces == "kernel":
        use_kernel_forces(session, force_field, box, schedule, engine.threads)
    else:
        use_lammps_forces(session, force_field, SOLVERS[engine.kspace])


def evaluate_session(session: Session) -> Evaluation:
    """What LAMMPS has for the present configuration."""
    components = ("pxx", "pyy", "pzz", "pyz", "pxz", "pxy")
    session.command(f"""
        velocity all set 0 0 0
        thermo_style custom step pe {" ".join(components)}
    """)
    session.run("0")
    pressure_GPa = np.array([session.thermo(each) for each in components]) / BAR_PER_GPA
    return Evaluation(session.thermo("pe"), session.vectors("f"), pressure_GPa)


def evaluate_in_lammps(box: Box, force_field: ForceField, coulomb: Coulomb) -> Evaluation:
    """By stock LAMMPS alone. The cell must be lower triangular."""
    with Session() as session:
        tilted = bool(np.tril(box.cell_A, -1).any())
        session.create(box, force_field.charges_e, force_field.masses_amu, tilted=tilted)
        use_lammps_forces(session, force_field, coulomb)
        return evaluate_session(session)


def evaluate_in_kernel(box: Box, force_field: ForceField, accuracy: Accuracy) -> Evaluation:
    """By the kernel alone."""
    kernel, forces = Kernel(force_field, box.kinds, box.cell_A, accuracy), np.zeros((len(box), 3))
    kernel.compute(np.ascontiguousarray(box.positions_A), forces, with_energy=True)
    return Evaluation(kernel.energy_eV, forces, kernel.virial_eV / box.volume_A3 * GPA_PER_EV_A3)


def rms_difference(first: Floats, second: Floats) -> float:
    """Root mean square over the atoms of the length of the difference of two vectors."""
    return float(np.sqrt(((first - second) ** 2).sum(axis=1).mean()))


def check_forces(box: Box, force_field: ForceField, engine: Engine) -> dict[str, float]:
    """Errors of the path in use, as LAMMPS sees it, against the other path at high accuracy."""
    with Session(engine.lammps_args) as session:
        use_forces(session, force_field, box, engine, Schedule(steps=0))
        used = evaluate_session(session)
    if engine.forces == "kernel":
        other = evaluate_in_lammps(box, force_field, CONVERGED)
    else:
        other = evaluate_in_kernel(box, force_field, STATICS)
    error_eV_A = rms_difference(used.forces_eV_A, other.forces_eV_A)
    error_GPa = float(np.abs(used.pressure_GPa - other.pressure_GPa).max())
    if not (error_eV_A < LARGEST_FORCE_ERROR_EV_A and error_GPa < LARGEST_STRESS_ERROR_GPA):
        raise SimulationError(
            "force_error",
            f"the kernel and LAMMPS differ by {error_eV_A:.1e} eV/Å RMS and {error_GPa:.1e} GPa",
        )
    return {"force_error_eV_A": error_eV_A, "stress_error_GPa": error_GPa}
