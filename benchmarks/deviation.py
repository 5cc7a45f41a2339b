"""What moves MD's glasses away from measured ones: ``python benchmarks/deviation.py``.

Changes one setting of the potential at a time, for a table of docs/methods/reference-data.md.
"""

from pathlib import Path

from pilot import PROPERTIES, nearby

from mdgen import load_potential, load_reference, quench
from mdgen.experiments.sciglass import distances_mol_percent, load_sciglass
from mdgen.forcefield.potential import Potential
from mdgen.report.markdown import markdown_table, rewrite_blocks

PAGE = Path(__file__).parents[1] / "docs/methods/reference-data.md"
GLASSES = ("SiO2", "75SiO2-25Na2O", "70SiO2-15Al2O3-15La2O3")
OLDER_OXYGEN_A_EV = 1844.7458


def changed_potentials():
    teter = load_potential("teter").model_dump()
    oxygen = teter["pairs"]["O-O"] | {"A_eV": OLDER_OXYGEN_A_EV}
    return {
        "Cutoff at 12 Å": Potential(**teter | {"cutoff_A": 12}),
        "The older O-O term": Potential(**teter | {"pairs": teter["pairs"] | {"O-O": oxygen}}),
    }


def main():
    measured, reference, rows = load_sciglass(), load_reference(), []
    for glass in GLASSES:
        distances = distances_mol_percent(measured, glass)
        medians = {name: nearby(measured[name], distances)[0] for name in PROPERTIES}
        results = {"As shipped": reference[reference["composition"] == glass].iloc[0]}
        for change, potential in changed_potentials().items():
            results[change] = quench(glass, potential=potential)
        for change, result in results.items():
            errors = [f"{result[name] / medians[name] - 1:+.1%}" for name in PROPERTIES]
            rows.append([glass, change, *(error.replace("-", "−") for error in errors)])
            print(*rows[-1], flush=True)
    table = markdown_table(["Glass", "`teter`", "Density", "E", "G"], rows)
    rewrite_blocks(PAGE, {"deviation": table})


if __name__ == "__main__":
    main()
