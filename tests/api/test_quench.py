import json
import shutil
import statistics

import ase.io
import pandas as pd
import pytest
from ase.units import _amu

import mdgen
from mdgen.errors import InputError, SimulationError
from mdgen.simulate.protocol import Protocol

pytestmark = pytest.mark.slow

GLASS = "80SiO2-20Na2O"
STAGES = [
    {"ensemble": "nvt", "temperature_K": 4000, "time_ps": 0.5},
    {"ensemble": "npt", "pressure_GPa": 0.5, "to_K": 300, "to_GPa": 0, "time_ps": 1},
]
TINY = {"atoms": 150, "protocol": Protocol(timestep_fs=2, stages=STAGES)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    (out / "notes.txt").write_text("mine")
    return mdgen.quench(GLASS, out=out, **TINY), out


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first[1], tmp_path / "my glass")


def test_one_glass_has_no_error_bars_and_its_files_agree_with_it(first):
    result, out = first
    assert (result["composition"], result["atoms"], result["steps"]) == (GLASS, 150, 750)
    assert all(value is None for key, value in result.items() if key.endswith("_std"))
    assert json.loads((out / "result.json").read_text()) == {"format_version": 1, **result}
    atoms = ase.io.read(out / "relaxed.extxyz")
    density_g_cm3 = atoms.get_masses().sum() * _amu * 1e27 / atoms.get_volume()
    assert result["density_g_cm3"] == pytest.approx(density_g_cm3, rel=1e-6)
    thermo = pd.read_csv(out / "thermo.csv")
    assert thermo["temperature_K"].iloc[0] > thermo["temperature_K"].iloc[-1]
    assert (out / "notes.txt").read_text() == "mine"


def test_more_replicas_reuse_the_first_and_give_error_bars(first, out):
    simulated = set()
    result = mdgen.quench(
        GLASS, out=out, replicas=2, on_progress=lambda n, _: simulated.add(n), **TINY
    )
    assert simulated == {1}
    values = [run["shear_GPa"] for run in result["runs"]]
    assert values[0] == first[0]["shear_GPa"] != values[1]
    assert result["shear_GPa"] == pytest.approx(statistics.mean(values))
    assert result["shear_GPa_std"] == pytest.approx(statistics.stdev(values))
    assert len(ase.io.read(out / "relaxed.extxyz", ":")) == 2


def test_the_composition_is_reported_as_built():
    result = mdgen.quench("75SiO2-25Na2O", wt=True, **TINY)
    assert result["nominal_composition"] == "75.58SiO2-24.42Na2O"
    sodium = result.structures[0].get_chemical_symbols().count("Na")
    assert result["composition"] == "76SiO2-24Na2O"
    assert (result["mol_percent"]["Na2O"], sodium) == (24, 24)


def test_a_folder_of_another_run_is_refused_and_left_alone(out):
    before = contents(out)
    with pytest.raises(InputError, match=r"another run.*differs in seed"):
        mdgen.quench(GLASS, out=out, seed=1, **TINY)
    assert contents(out) == before


@pytest.mark.parametrize("name", ["result.json", "relaxed.extxyz", "thermo.csv", "runs/a", "runs"])
def test_a_users_file_in_the_way_is_refused_and_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        mdgen.quench(GLASS, out=tmp_path, **TINY)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_run_stopped_before_any_work_does_not_claim_the_folder(first, tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mdgen.quench("SiO2", out=tmp_path, on_progress=stop, **TINY)
    assert mdgen.quench(GLASS, out=tmp_path, **TINY)["bulk_GPa"] == first[0]["bulk_GPa"]
    assert not list(tmp_path.glob("runs/SiO2*"))


@pytest.mark.parametrize(
    ("composition", "options", "named"),
    [
        ("80SiO2-20TiO", {}, "TiO"),
        ("80SiO2-20Na2O", {"potential": "bks"}, "Na2O"),
        ("99.9SiO2-0.1Na2O", {}, "too small"),
        (GLASS, {"replicas": 0}, "replicas"),
        (GLASS, {"method": "gulp"}, "method"),
        (GLASS, {"forces": "gpu"}, "forces"),
        (GLASS, {"kspace": "ewald"}, "kspace"),
        (GLASS, {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, composition, options, named):
    with pytest.raises(InputError, match=named):
        mdgen.quench(composition, out=tmp_path / "out", **TINY, **options)
    assert not (tmp_path / "out").exists()


def test_a_failed_glass_gives_its_cause_and_no_result(tmp_path):
    stage = {"ensemble": "npt", "temperature_K": 12_000, "pressure_GPa": 0, "time_ps": 3}
    protocol = Protocol(timestep_fs=1, segment_ps=0.3, barostat_ps=0.2, stages=[stage])
    with pytest.raises(SimulationError, match=r"boiled.*3 attempts"):
        mdgen.quench("50SiO2-50K2O", atoms=120, protocol=protocol, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]
