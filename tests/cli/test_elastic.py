import json
import subprocess
import sys
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk

import mdgen

pytestmark = pytest.mark.slow


def command(*arguments):
    program = Path(sys.executable).with_name("mdgen")
    return subprocess.run([program, "elastic", *arguments], capture_output=True, text=True)


def test_a_cif_gives_json_and_a_relaxed_structure(quartz, tmp_path):
    source, out = tmp_path / "my quartz@1.cif", tmp_path / "relaxed.extxyz"
    quartz.write(tmp_path / "plain.cif")
    (tmp_path / "plain.cif").rename(source)
    result = json.loads(command(source, "--potential", "bks", "--json", "--out", out).stdout)
    assert (result["composition"], result["atoms"], result["bulk_GPa_std"]) == ("SiO2", 9, None)
    assert result["bulk_GPa"] == pytest.approx(
        mdgen.elastic(quartz, potential="bks")["bulk_GPa"], rel=1e-3
    )
    assert np.array(ase.io.read(out).cell) == pytest.approx(np.array(result["cell_A"]))
    again = command(source, "--out", out)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)
    assert "exists" in again.stderr


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [("POSCAR", "vasp", {}), ("q.data", "lammps-data", {"masses": True, "atom_style": "charge"})],
)
def test_other_formats(quartz, tmp_path, name, format, options):
    quartz.write(tmp_path / name, format=format, **options)
    assert mdgen.elastic(tmp_path / name)["shear_GPa"] == pytest.approx(
        mdgen.elastic(quartz)["shear_GPa"], rel=1e-3
    )


def test_a_lammps_file_without_masses_needs_its_elements(quartz, tmp_path):
    path = tmp_path / "q.data"
    quartz.write(path, format="lammps-data", specorder=["Si", "O"])
    with pytest.raises(mdgen.InputError, match="`elements"):
        mdgen.elastic(path, potential="shik")
    result = json.loads(command(path, "--potential", "shik", "--elements", "Si,O", "--json").stdout)
    assert result["shear_GPa"] == pytest.approx(
        mdgen.elastic(quartz, potential="shik")["shear_GPa"], rel=1e-3
    )


def test_shiks_oxygen_charge_does_not_hide_a_missing_oxygen(quartz):
    with pytest.raises(mdgen.InputError, match="1 O fewer"):
        mdgen.elastic(quartz[:-1], potential="shik")


def changed(atoms, **attributes):
    for name, value in attributes.items():
        setattr(atoms, name, value)
    return atoms


def periclase(a=4.2):
    return bulk("MgO", "rocksalt", a=a, cubic=True)


@pytest.mark.parametrize(
    ("atoms", "message"),
    [
        (bulk("FeO", "rocksalt", a=4.3), "valence of Fe is ambiguous"),
        (bulk("TiO", "rocksalt", a=4.2), "not neutral .* 1 O fewer"),
        (bulk("NaCl", "rocksalt", a=5.6), "has no Cl"),
        (changed(periclase(), pbc=[True, True, False]), "periodic"),
        (changed(periclase(), positions=np.zeros((8, 3))), "only 0.00 Å apart"),
        (changed(periclase(), info={"occupancy": {"0": {"Mg": 0.5, "Ca": 0.5}}}), "partly"),
        (periclase(a=0.42), "lengths in Å"),
        (Atoms(), "0 atoms"),
    ],
)
def test_bad_structures_are_refused(atoms, message):
    with pytest.raises(mdgen.InputError, match=message):
        mdgen.elastic(atoms)


def test_bad_files_are_refused_by_name(tmp_path):
    (tmp_path / "notes.xyz").write_text("not a structure")
    for name, message in (("notes.xyz", "ASE cannot read it"), ("absent.cif", "no such file")):
        with pytest.raises(mdgen.InputError, match=f"{name}: {message}"):
            mdgen.elastic(tmp_path / name)
