from dataclasses import replace

import pytest

from mdgen.dataset.rows import Row
from mdgen.dataset.verify import verify_dataset
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.forcefield.potential import load_potential
from mdgen.runs.analysis import analyse
from mdgen.runs.execute import execute
from mdgen.runs.recipe import Recipe
from mdgen.simulate.engine import Engine
from mdgen.simulate.protocol import Protocol

pytestmark = pytest.mark.slow

ELSEWHERE = ({"cpu": "another"},)


@pytest.fixture(scope="module")
def record():
    """Boron and two valences of iron, under settings that exist nowhere but in the file."""
    stages = [{"ensemble": "npt", "temperature_K": 3000, "to_K": 300, "time_ps": 1}]
    potential = load_potential("teter").model_copy(update={"cutoff_A": 7.5})
    units = {"SiO2": 28, "B2O3": 4, "Na2O": 8, "FeO": 2, "Fe2O3": 1}
    return execute(Recipe(units, potential, Protocol(timestep_fs=2, stages=stages), seed=7), None)


def verified(record, path, compact=False, analysis=None):
    write_dataset(path / "dataset.h5", [Row(record, "a glass", analysis=analysis)], compact=compact)
    return verify_dataset(path / "dataset.h5", resimulate=5)


@pytest.mark.parametrize("compact", [False, True])
def test_a_run_is_reproduced_from_the_file_alone(record, tmp_path, compact):
    report = verified(record, tmp_path, compact, analyse(record))
    assert report["ok"]
    assert [each["verdict"] for each in report["resimulated"]] == ["identical"]
    assert report["resimulated"][0]["structure"] == "reproduced"


def test_structure_results_that_the_glass_does_not_give_are_found(record, tmp_path):
    analysis = analyse(record)
    analysis.scalars["Si_Q4"] += 0.01
    report = verified(record, tmp_path, analysis=analysis)
    assert (report["resimulated"][0]["structure"], report["ok"]) == ("differ", False)


@pytest.mark.parametrize(
    ("factor", "elsewhere", "verdict"),
    [(1 + 1e-12, False, "differs"), (1.02, True, "consistent"), (1.3, True, "differs")],
)
def test_only_another_machine_excuses_a_difference(record, tmp_path, factor, elsewhere, verdict):
    properties = dict(record.glass.properties)
    properties["density_g_cm3"] *= factor
    changed = replace(
        record,
        glass=replace(record.glass, properties=properties),
        environments=ELSEWHERE if elsewhere else record.environments,
    )
    report = verified(changed, tmp_path)
    assert (report["resimulated"][0]["verdict"], report["ok"]) == (verdict, verdict != "differs")


def test_a_files_lammps_arguments_are_not_used_unasked(record, tmp_path):
    engine = Engine(forces="lammps", lammps_args=("-sf", "opt"))
    with pytest.raises(InputError, match="`trust_lammps_args=True`"):
        verified(replace(record, recipe=replace(record.recipe, engine=engine)), tmp_path)
