"""Stock LAMMPS at its best: the settings that the kernel is measured against."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import erfc

from mdgen.constants import COULOMB_EV_A
from mdgen.kernel.tables import inner_share
from mdgen.simulate.force_paths import (
    CONVERGED,
    evaluate_in_lammps,
    load_table,
    rms_difference,
    table_radii_A,
)
from mdgen.simulate.lammps_session import Session

FORCE_ERROR_EV_A = 1e-3
TIMESTEP_PS = 0.002
MESHES = (10, 12, 15, 16, 18, 20, 24, 25, 27, 30, 32, 36, 40, 45, 48, 50, 54, 60, 64)
TABLE_POINTS = 4000


@dataclass(frozen=True)
class Setting:
    """pair is buck, dsf, table, or split: two tables, cut as the kernel cuts inner from outer."""

    pair: str
    kspace: str = "pppm"
    cutoff_A: float = 8.0
    order: int = 6
    diff: str = "ik"
    mesh: int = 0
    respa: bool = False
    suffix: str = ""
    skin_A: float = 1.0

    def __str__(self):
        pair = {"buck": "buck/coul/long", "dsf": "buck + coul/dsf", "split": "two tables"}
        parts = [pair.get(self.pair, self.pair) + (self.suffix and f"/{self.suffix}")]
        parts.append(f"{self.kspace} {self.cutoff_A:g} Å".strip())
        if self.mesh:
            parts.append(f"order {self.order}, {self.diff}, mesh {self.mesh}")
        return ", ".join(parts + ["rRESPA"] * self.respa)


def start(melt, setting):
    """A session in NPT at 3000 K, with its first forces computed."""
    box, field = melt.state.box, melt.force_field
    session = Session(["-sf", setting.suffix] if setting.suffix else [])
    session.create(box, field.charges_e, field.masses_amu, tilted=False)
    session.set_vectors("v", melt.state.velocities_A_ps)
    # Kolafa and Perram's estimate puts half of the allowed squared error in real space.
    strength = 2 * COULOMB_EV_A * (field.charges_e[box.kinds] ** 2).sum()
    strength /= math.sqrt(len(box) * setting.cutoff_A * box.volume_A3)
    split_per_A = math.sqrt(math.log(strength / (0.7 * FORCE_ERROR_EV_A))) / setting.cutoff_A
    if setting.pair in ("buck", "dsf"):
        _buckingham(session, field, setting)
    else:
        _tables(session, field, setting, split_per_A)
    if setting.mesh:
        mesh = f"{setting.mesh} " * 3
        session.command(f"""
            kspace_style pppm 1e-4
            kspace_modify order {setting.order} diff {setting.diff} gewald {split_per_A} mesh {mesh}
        """)
    elif setting.kspace:
        session.command(f"kspace_style {setting.kspace}")
    if setting.respa:
        levels = "hybrid 1 2" if setting.pair == "split" else "pair 1"
        session.command(f"run_style respa 2 2 {levels} kspace 2")
    session.command(f"""
        neighbor {setting.skin_A} bin
        neigh_modify delay 0 every 1
        timestep {TIMESTEP_PS * (1 + setting.respa)}
        fix move all npt temp 3000 3000 0.1 iso 0 0 1
        run 0 post no
    """)
    return session


def _buckingham(session, field, setting):
    if setting.pair == "dsf":
        session.command(f"pair_style hybrid/overlay coul/dsf 0.25 {setting.cutoff_A} buck 8")
        session.command("pair_coeff * * coul/dsf")
    else:
        session.command(f"pair_style buck/coul/long 8 {setting.cutoff_A}\npair_coeff * * 0 1 0")
    for (i, j), form in field.pairs.items():
        style = "buck" if setting.pair == "dsf" else ""
        session.command(
            f"pair_coeff {i + 1} {j + 1} {style} {form.A_eV} {form.rho_A} {form.C_eV_A6}"
        )


def _tables(session, field, setting, split_per_A):
    """One linear table for each pair, Coulomb included. Energies are not needed, so are zero."""
    style, end_A = f"table linear {TABLE_POINTS}", max(setting.cutoff_A, field.range_A)
    charges_e = field.long_range_charges_e
    if setting.pair == "split":
        session.command(f"pair_style hybrid/overlay {style} {style} pppm")
        parts = [("table 1", 5.2, inner_share), ("table 2", end_A, lambda r: 1 - inner_share(r))]
    else:
        session.command(f"pair_style {style} pppm")
        parts = [("", end_A, np.ones_like)]
    for i, j in combinations_with_replacement(range(len(field.species)), 2):
        for name, cutoff_A, share in parts:
            r_A = table_radii_A(cutoff_A, TABLE_POINTS)
            x = split_per_A * r_A
            screened = (erfc(x) + 2 / math.sqrt(math.pi) * x * np.exp(-x * x)) / r_A**2
            force = field.short_range_force_eV_A(i, j, r_A)
            force += COULOMB_EV_A * charges_e[i] * charges_e[j] * screened
            load_table(session, f"{i + 1} {j + 1} {name}", r_A, 0 * r_A, force * share(r_A))


def table_families(table):
    """A setting with one table a pair, and its two forms under rRESPA."""
    return [table, replace(table, respa=True), replace(table, pair="split", respa=True)]


class Contest:
    """Errors and times of settings on one melt."""

    def __init__(self, melt):
        self.melt = melt
        self.exact = evaluate_in_lammps(melt.state.box, melt.force_field, CONVERGED).forces_eV_A

    @cached_property
    def plain(self):
        """Plain Buckingham has no core and a hard cutoff. That is not held against it."""
        with start(self.melt, Setting("buck", "ewald 1e-8", 12)) as session:
            return session.vectors("f")

    def error_eV_A(self, setting):
        exact = self.plain if setting.pair in ("buck", "dsf") else self.exact
        with start(self.melt, replace(setting, respa=False)) as session:
            return rms_difference(session.vectors("f"), exact)

    def ms_per_step(self, setting, steps):
        """CPU time for each 2 fs, without the set-up."""
        with start(self.melt, setting) as session:
            marks = [time.process_time()]
            for count in (0, steps // (1 + setting.respa)):
                session.run(f"{count}")
                marks.append(time.process_time())
        set_up, with_set_up = np.diff(marks)
        return (with_set_up - set_up) / steps * 1000

    def with_coarsest_mesh(self, setting):
        side_A = self.melt.state.box.cell_A[0, 0]
        for mesh in (each for each in MESHES if side_A / each < 1.7):
            if self.error_eV_A(replace(setting, mesh=mesh)) <= FORCE_ERROR_EV_A:
                return replace(setting, mesh=mesh)
        raise ValueError(f"{setting} never reaches the force error")

    def fastest(self, settings):
        return min(settings, key=lambda each: self.ms_per_step(each, 40))

    def tuned(self):
        """The fastest of each family, by a search over one choice at a time."""
        solvers = [Setting("buck", order=n, diff=d) for n in (5, 6, 7) for d in ("ik", "ad")]
        buck = self.fastest(map(self.with_coarsest_mesh, solvers))
        others = [self.with_coarsest_mesh(replace(buck, cutoff_A=each)) for each in (7, 9)]
        table = self.with_coarsest_mesh(replace(buck, pair="table"))
        return self.polished([self.fastest([buck, *others]), *table_families(table)])

    def polished(self, families):
        """Each with its fastest suffix and skin."""
        for choices in (
            [{"suffix": each} for each in ("", "omp")],
            [{"skin_A": each} for each in (1.0, 1.6)],
        ):
            families = [
                self.fastest([replace(f, **choice) for choice in choices]) for f in families
            ]
        return families


def usual_elastic_recipe(box, field):
    """Seconds, and the force norm left, for the recipe of LAMMPS's ELASTIC example with PPPM."""
    setting, started = Setting("buck", "pppm 1e-5"), time.perf_counter()

    def minimised(start, commands):
        with Session() as session:
            session.create(start, field.charges_e, field.masses_amu, tilted=True)
            _buckingham(session, field, setting)
            session.command(f"kspace_style {setting.kspace}\nmin_modify dmax 1e-2\n{commands}")
            end = replace(start, positions_A=session.unwrapped_A(), cell_A=session.cell_A)
            return end, np.linalg.norm(session.vectors("f"))

    relaxed, force_eV_A = minimised(box, "fix cell all box/relax tri 0\nminimize 0 1e-10 1000 2000")
    for row, column in zip(*np.tril_indices(3), strict=True):
        for strain in (1e-3, -1e-3):
            gradient = np.eye(3)
            gradient[row, column] += strain
            minimised(relaxed.deformed(gradient), "minimize 0 1e-10 100 1000")
    return time.perf_counter() - started, force_eV_A
