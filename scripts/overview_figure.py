"""Draws the README's picture from the shipped data: ``python scripts/overview_figure.py``."""

from pathlib import Path

import numpy as np
from ase.neighborlist import neighbor_list
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

import mdgen

CLONE = Path(__file__).parents[1]
GLASS = "75SiO2-15Na2O-10CaO"
SLICE_A = 7.0
BOND_A = 2.0
#: Each element's colour, and the area of its marker.
STYLES = {"Si": ("#1f4e79", 16), "O": ("#d1495b", 7), "Na": ("#edae49", 42), "Ca": ("#3c9d74", 42)}


def draw_glass(axes: Axes) -> None:
    """A slice through one stored run, with its Si-O bonds."""
    (batch,) = (CLONE / "datasets/reference").glob("reference-replicas-*.h5")
    runs = mdgen.load_dataset(batch)
    atoms = mdgen.load_structure(batch, runs[runs["composition"] == GLASS]["run_id"].iloc[0])
    atoms.wrap()
    atoms = atoms[atoms.positions[:, 2] < SLICE_A]
    atoms.pbc = False
    bonds = neighbor_list("ij", atoms, {("Si", "O"): BOND_A})
    points = atoms.positions[:, :2]
    lines = [points[[first, second]] for first, second in zip(*bonds, strict=True)]
    axes.add_collection(LineCollection(lines, colors="0.6", linewidths=1, zorder=0))
    for element, (colour, area) in STYLES.items():
        x_A, y_A = points[atoms.symbols == element].T
        axes.scatter(x_A, y_A, s=area, c=colour, label=element, lw=0)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, frameon=False)
    axes.set(aspect="equal", title=f"Simulate a glass\n{GLASS}")
    axes.set_axis_off()


def draw_dataset(axes: Axes) -> None:
    """Every glass of the reference campaign."""
    glasses = mdgen.replica_means(mdgen.load_reference())
    for split, colour in (("train", "#1f4e79"), ("validation", "#edae49")):
        chosen = glasses[glasses["split"] == split]
        axes.scatter(chosen["density_g_cm3"], chosen["young_GPa"], s=9, c=colour, label=split, lw=0)
    axes.legend(frameon=False, loc="lower right", markerscale=2)
    axes.set(xlabel="Density, g/cm³", ylabel="Young's modulus, GPa")
    axes.set_title(f"Collect a dataset\n{len(glasses)} simulated glasses")
    axes.spines[["top", "right"]].set_visible(False)


def draw_predictions(axes: Axes) -> None:
    """The default model over the silica-rich corner of a ternary."""
    additives = np.array([(soda, lime) for soda in range(36) for lime in range(36 - soda)])
    amounts = np.column_stack([100 - additives.sum(axis=1), additives])
    predicted = mdgen.load_model("calibrated").predict_many(["SiO2", "Na2O", "CaO"], amounts)
    filled = axes.tricontourf(additives[:, 0], additives[:, 1], predicted["young_GPa"], levels=14)
    axes.figure.colorbar(filled, label="Young's modulus, GPa")
    axes.set(xlabel="Na2O, mol%", ylabel="CaO, mol%", title="Predict real glasses\nNa2O-CaO-SiO2")
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    draw_glass(left)
    draw_dataset(middle)
    draw_predictions(right)
    figure.savefig(CLONE / "docs/figures/overview.png", dpi=110)


if __name__ == "__main__":
    main()
