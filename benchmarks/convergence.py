"""The study behind the `standard` protocol: python benchmarks/convergence.py timestep|rate|start"""

import sys

import numpy as np
from melts import Melt, column, header, mean_and_error, plus_minus, protocol, row

from mdgen.measure.elastic import measure_elastic
from mdgen.measure.moduli import moduli
from mdgen.simulate.protocol import Protocol, load_protocol

ATOMS = 2100
STANDARD = load_protocol("standard")
PROPERTIES = ("Density, g/cm³", "K, GPa", "G, GPa")


def timestep():
    """The lightest atoms and the stiffest bonds, as a melt at 3000 K."""
    melt = Melt.at("65SiO2-15B2O3-20Li2O", ATOMS, 3000, time_ps=40)
    header("Timestep, fs", "NVE drift, K/ps", "Density, g/cm³", "Energy, meV/atom", "s per 100 ps")
    for timestep_fs in (1, 2, 2.5):
        held = {"ensemble": "npt", "temperature_K": 3000, "time_ps": 100}
        end = melt.states(protocol(held, timestep_fs=timestep_fs))[-1]
        energy_meV = 1000 * column(end, "potential_eV") / len(end.box)
        row(
            timestep_fs,
            plus_minus(melt.drift_K_per_ps(20, timestep_fs=timestep_fs), 2),
            plus_minus(mean_and_error(melt.density_g_cm3(end), blocks=5), 3),
            plus_minus(mean_and_error(energy_meV, blocks=5), 1),
            round(end.md_seconds),
        )


def glasses(composition, through, seeds, density_scale=1.0):
    """Cells of a table with mean and standard error, and each glass's states."""
    values, histories = [], []
    for seed in seeds:
        melt = Melt(composition, ATOMS, through, seed=seed, density_scale=density_scale)
        histories.append(melt.states(through))
        glass = measure_elastic(histories[-1][-1].box, melt.force_field)
        found = moduli(glass.stiffness_GPa)
        values.append((glass.density_g_cm3, found["bulk_GPa"], found["shear_GPa"]))
    means, errors = mean_and_error(values)
    return list(map(plus_minus, zip(means, errors, strict=True), (3, 1, 1), strict=True)), histories


def rate():
    """`standard` with only the rate through the transition changed."""
    header("K/ps", *PROPERTIES, "MD, s")
    own = min(stage.rate_K_per_ps or np.inf for stage in STANDARD.stages)
    for factor, seeds in ((8, 4), (3, 3), (1, 3)):
        settings = STANDARD.model_dump()
        for stage in settings["stages"]:
            if stage["rate_K_per_ps"] == own:
                stage["rate_K_per_ps"] *= factor
        cells, histories = glasses("75SiO2-25Na2O", Protocol(**settings), range(seeds))
        row(
            f"{own * factor:g}", *cells, round(np.mean([each[-1].md_seconds for each in histories]))
        )


def start():
    """Whether the density guess is forgotten, and over which temperatures silicon moves."""
    header("Glass", "Packed at", *PROPERTIES)
    moved_A2 = {}
    for composition in ("SiO2", "65SiO2-35K2O"):
        for scale, seeds in ((0.9, range(3)), (1.1, range(3, 6))):
            cells, histories = glasses(composition, STANDARD, seeds, scale)
            row(composition, scale, *cells)
            moved_A2.setdefault(composition, []).extend(map(silicon_moves_A2, histories))
    header("From, K", "To, K", "ps", *(f"Si in {name}, Å²" for name in moved_A2))
    means = np.transpose([np.mean(each, axis=0) for each in moved_A2.values()])
    for segment, moves in zip(STANDARD.segments, means, strict=True):
        row(round(segment.start_K), round(segment.end_K), f"{segment.time_ps:.1f}", *moves.round(1))


def silicon_moves_A2(states):
    """Mean squared displacement of silicon in each segment, without the cell's breathing."""
    box = states[0].box
    scaled = [each.box.positions_A / each.box.cell_A[0, 0] for each in states]
    moves = np.diff(scaled, axis=0)[:, box.kinds == box.species.index("Si")]
    return (moves**2).sum(axis=2).mean(axis=1) * [each.box.cell_A[0, 0] ** 2 for each in states[1:]]


if __name__ == "__main__":
    for name in sys.argv[1:] or ("timestep", "rate", "start"):
        {"timestep": timestep, "rate": rate, "start": start}[name]()
