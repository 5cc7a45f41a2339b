"""`elastic` measures the structure that it was given, and reads all that mdgen writes."""

from pathlib import Path

import ase.io
import pytest
from ase.build import bulk

import mdgen
from mdgen.simulate.protocol import Protocol

pytestmark = pytest.mark.slow
DATA = Path(__file__).parent / "data"


def test_a_collapse_to_another_phase_is_a_failure(tmp_path):
    with pytest.raises(mdgen.SimulationError, match=r"does not hold .* 2.33 to 1.95 g/cm³"):
        mdgen.elastic(DATA / "alpha_cristobalite.extxyz", out=tmp_path / "relaxed.extxyz")
    assert not list(tmp_path.iterdir())


def test_the_density_is_given_before_and_after(quartz):
    result = mdgen.elastic(quartz)
    assert result["initial_density_g_cm3"] == pytest.approx(2.646, abs=1e-3)
    assert result["density_g_cm3"] != pytest.approx(2.646, abs=1e-3)


def test_a_stored_basalt_keeps_its_two_kinds_of_iron():
    stored = ase.io.read(DATA / "basalt-relaxed.extxyz").info
    result = mdgen.elastic(DATA / "basalt-relaxed.extxyz")
    assert result["composition"] == stored["composition"]
    assert result["young_GPa"] == pytest.approx(stored["young_GPa"], rel=1e-3)


def test_a_file_without_charges_is_told_the_valence(tmp_path):
    wustite = bulk("FeO", "rocksalt", a=4.3, cubic=True)
    assert mdgen.elastic(wustite, valences={"Fe": 2})["composition"] == "FeO"
    wustite.write(tmp_path / "a.data", format="lammps-data")
    assert mdgen.elastic(tmp_path / "a.data", elements=["Fe2+", "O"])["composition"] == "FeO"


def test_every_structure_that_mdgen_writes_is_read_again(tmp_path):
    from mdgen.dataset.rows import Row
    from mdgen.dataset.write import write_dataset

    stages = [{"ensemble": "npt", "temperature_K": 4000, "to_K": 300, "time_ps": 3}]
    protocol = Protocol(timestep_fs=2, stages=stages)
    glass = mdgen.quench("70SiO2-20FeO-10Fe2O3", atoms=150, protocol=protocol, out=tmp_path)
    dataset, (record,) = tmp_path / "a.h5", glass.records
    write_dataset(dataset, [Row(record, glass["composition"])])
    for name in ("export.extxyz", "export.data"):
        mdgen.export_dataset(dataset, tmp_path / name)
    mdgen.elastic(tmp_path / "relaxed.extxyz", out=tmp_path / "again.extxyz")
    names = ("relaxed.extxyz", "again.extxyz", "export.extxyz", "export.data")
    sources = [tmp_path / name for name in names]
    for source in (*sources, glass.structures[0], mdgen.load_structure(dataset, record.run_id)):
        result = mdgen.elastic(source)
        assert result["composition"] == glass["composition"]
        assert result["young_GPa"] == pytest.approx(glass["young_GPa"], rel=1e-3)
        density_g_cm3 = mdgen.structure(source, r_max_A=6)["density_g_cm3"]
        assert density_g_cm3 == pytest.approx(glass["density_g_cm3"], rel=1e-5)
