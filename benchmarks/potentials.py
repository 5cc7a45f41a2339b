"""The tables of docs/methods/potentials.md, and one of performance.md beside it.

Run with ``python benchmarks/potentials.py [glasses|speed|melts|drift]``.

Each part prints its table and writes it into its page. Times are CPU times of one core.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from melts import KERNEL, Melt, column, plus_minus, protocol
from pilot import nearby
from stock import Contest, Setting, table_families

from mdgen import SimulationError, load_potential, load_protocol, quench
from mdgen.experiments.sciglass import distances_mol_percent, load_sciglass
from mdgen.measure.elastic import measure_elastic
from mdgen.report.markdown import markdown_table, rewrite_blocks
from mdgen.simulate.packing import guessed_volume_A3
from mdgen.simulate.quench import advance

METHODS = Path(__file__).parents[1] / "docs/methods"
SODA_LIME = "75SiO2-15Na2O-10CaO"
PROPERTIES = {"density_g_cm3": 3, "bulk_GPa": 1, "shear_GPa": 1, "young_GPa": 1}  # and decimals
#: The likeliest to boil, and those with the lightest ions or the stiffest bonds.
HARDEST = ("Li2O", "Na2O", "K2O", "B2O3", "P2O5")


def glasses():
    """One `standard` glass of 2,100 atoms a row, beside the median of SciGlass within 1 mol%."""
    measured, rows = load_sciglass(), []
    for glass in ("SiO2", SODA_LIME):
        for name in ("teter", "pedone", "shik"):
            result = quench(glass, potential=name)
            cells = [f"{result[key]:.{decimals}f}" for key, decimals in PROPERTIES.items()]
            rows.append([glass, f"`{name}`", *cells])
        distances = distances_mol_percent(measured, glass)
        density, shear, young = (
            nearby(measured[key], distances) for key in ("density_g_cm3", "shear_GPa", "young_GPa")
        )
        bulk_GPa = young[0] * shear[0] / (9 * shear[0] - 3 * young[0])
        cells = [f"{density[0]:.3f} ({density[1]})", f"{bulk_GPa:.1f}"]
        cells += [f"{median:.1f} ({count})" for median, count, _ in (shear, young)]
        rows.append([glass, "**Measured**", *cells])
    return ["Glass", "Source", "Density, g/cm³", "K, GPa", "G, GPa", "E, GPa"], rows


def _kernel_ms_per_step(melt):
    """One segment as a quench runs it: set-up, lists, sampling and all."""
    held = protocol(*[{"ensemble": "npt", "temperature_K": 3000, "time_ps": 10}] * 2)
    started = time.process_time()
    advance(replace(melt.state, segments_done=0), melt.force_field, held, KERNEL)
    return (time.process_time() - started) / held.segments[0].steps * 1000


def _stock_settings(contest):
    field = contest.melt.force_field
    if field.wolf_coulomb:
        one, _, split = table_families(Setting("table", "", field.range_A))
        return contest.polished([one, split])
    solvers = [Setting("table", order=n, diff=d) for n in (5, 6, 7) for d in ("ik", "ad")]
    table = contest.fastest(map(contest.with_coarsest_mesh, solvers))
    return contest.polished(table_families(table))


def speed():
    """Medians of three interleaved rounds, on a soda-lime melt of 2,100 atoms at 3000 K."""
    rows = []
    for name in ("pedone", "shik"):
        melt = Melt.at(SODA_LIME, 2100, 3000, time_ps=4, potential=name)
        contest = Contest(melt)
        stock = _stock_settings(contest)
        rounds = [
            [_kernel_ms_per_step(melt), *(contest.ms_per_step(each, 80) for each in stock)]
            for _ in range(3)
        ]
        times_ms = np.median(rounds, axis=0)
        errors = [melt.state.checks["last_force_error_eV_A"], *map(contest.error_eV_A, stock)]
        for forces, error, ms in zip(["**mdgen**", *stock], errors, times_ms, strict=True):
            rows.append(
                [f"`{name}`", forces, f"{error:.0e}", f"{ms:.3f}", f"{ms / times_ms[0]:.1f}"]
            )
    return ["Potential", "Forces", "RMS force error, eV/Å", "ms per 2 fs", "Ratio"], rows


def _survivor(name, oxide, through):
    """The largest volume over the guess, and the closest approach, of a glass that is stable."""
    melt = Melt(f"65SiO2-35{oxide}", 300, through, potential=name)
    end = melt.states(through)[-1]
    measure_elastic(end.box, melt.force_field)
    volume = column(end, "volume_A3").max() / guessed_volume_A3(melt.force_field, end.box.kinds)
    return volume, end.checks["closest_approach"]


def melts():
    """Binaries with 35 mol% of an additive, 300 atoms each, at the first attempt."""
    rows = []
    for name in ("pedone", "shik"):
        additives = [each for each in load_potential(name).species_of_oxide if each != "SiO2"]
        hardest = [each for each in HARDEST if each in additives]
        for through, oxides in (("quick", additives), ("standard", hardest)):
            found, failed = [], []
            for oxide in oxides:
                try:
                    found.append(_survivor(name, oxide, load_protocol(through)))
                except SimulationError as error:
                    failed.append(f"{oxide} ({error.cause})")
            volumes, approaches = np.transpose(found)
            tried = ", ".join(oxides) if oxides is hardest else f"All {len(oxides)}"
            extremes = f"{volumes.max():.2f}", f"{approaches.min():.2f}"
            rows.append(
                [f"`{name}`", f"`{through}`", tried, ", ".join(failed) or "None", *extremes]
            )
    return ["Potential", "Protocol", "Additives", "Failed", "Largest volume", "Closest pair"], rows


def drift():
    """NVE near 3000 K with multiple time steps, for 50 ps at 600 atoms."""
    rows = []
    for name, glass in (
        ("pedone", SODA_LIME),
        ("pedone", "65SiO2-15P2O5-20Li2O"),
        ("shik", SODA_LIME),
        ("shik", "65SiO2-15B2O3-20Li2O"),
    ):
        melt = Melt.at(glass, 600, 3000, time_ps=4, potential=name)
        rows.append([f"`{name}`", glass, plus_minus(melt.drift_K_per_ps(50), 2)])
    return ["Potential", "Melt", "Drift, K/ps"], rows


if __name__ == "__main__":
    parts = {part.__name__: part for part in (glasses, speed, melts, drift)}
    for chosen in sys.argv[1:] or parts:
        table = markdown_table(*parts[chosen]())
        print(table, end="\n\n", flush=True)
        page = "performance.md" if chosen == "speed" else "potentials.md"
        rewrite_blocks(METHODS / page, {chosen: table})
