"""Other programs' files give the structure that they hold, or a message that names the cause."""

import gzip
import json
import shutil
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase.data import atomic_masses, atomic_numbers
from ase.spacegroup import crystal
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import mdgen
from mdgen.cli.main import app
from mdgen.measure.vacuum import describe_vacuum
from mdgen.structure_files.atom_types import number_of_mass
from mdgen.structure_files.boxes import periodic_box
from mdgen.structure_files.frames import read_frames

DATA = Path(__file__).parent / "data"
GLASSES = Path(__file__).parents[1] / "data"


def printed(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


def frames_of(path, index=slice(None), **options):
    return list(read_frames(path, index, **options))


def as_dump(atoms, order, step=0, masses=None):
    """One frame with numbered types, and with masses if they are given for each element."""
    lines = ["ITEM: TIMESTEP", step, "ITEM: NUMBER OF ATOMS", len(atoms)]
    lines += ["ITEM: BOX BOUNDS pp pp pp", *(f"0 {edge}" for edge in atoms.cell.lengths())]
    lines.append("ITEM: ATOMS id type xs ys zs" + (" mass" if masses else ""))
    for n, (x, y, z) in enumerate(atoms.get_scaled_positions()):
        symbol = atoms.symbols[n]
        mass = masses[symbol] if masses else ""
        lines.append(f"{n + 1} {order.index(symbol) + 1} {x} {y} {z} {mass}")
    return "".join(f"{line}\n" for line in lines)


@pytest.fixture(scope="module")
def glass():
    return ase.io.read(GLASSES / "cao_al2o3_sio2.extxyz")


@pytest.mark.parametrize(
    ("name", "options", "silicon"),
    [
        ("occdot.cif", [], 3),
        ("trigonal.cif", [], 3),
        ("type_is_z.extxyz", [], 3),
        ("REVCON", [], 8),
        ("no_cell.xyz", ["--cell", 7.16], 8),
        ("no_cell.xyz", ["--cell", 7.16, 7.16, 7.16], 8),
        ("swapped.dump", ["--elements", "O,Si"], 8),
        ("reduced_masses.data", ["--elements", "O,Si"], 8),
    ],
)
def test_silica_is_read_as_silica(name, options, silicon):
    result = printed("structure", *options, DATA / name, "--r-max", 6)
    assert result["elements"] == {"Si": silicon, "O": 2 * silicon}
    assert (result["qn"], result["vacuum"]) == ({"Si": [0, 0, 0, 0, 1]}, None)
    assert result["density_g_cm3"] == pytest.approx(2.65 if silicon == 3 else 2.17, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["elastic", "qslab.extxyz"], "it is a slab, with 1.* Å of vacuum"),
        (["elastic", "half_occupied.pdb", "--potential", "bks"], "partly occupied"),
        (["structure", "swapped.dump", "--elements", "Si,O"], "charges; .* probably O,Si"),
        (["structure", "no_cell.xyz"], "like --cell 21.4"),
        (["structure", "no_cell.xyz", "--cell", 7, 7], "--cell must be one edge or three"),
        (["structure", "no_cell.xyz", "--cell", 7, 7, 7, 20, 20, 170], "--cell must be"),
        (["structure", "REVCON", "--cell", 8], "a cell of its own"),
        (["structure", "reduced_masses.data"], "mass 1.755 .* --elements"),
        (["elastic", "basalt-relaxed.extxyz", "--valence", "Fe=3"], "not neutral"),
        (["elastic", "basalt-relaxed.extxyz", "--valence", "Fe=4"], r"has no Fe4\+"),
    ],
)
def test_a_file_that_would_mislead_is_refused(arguments, message):
    command, name, *options = arguments
    with pytest.raises(mdgen.InputError, match=message):
        printed(command, DATA / name, *options)


@pytest.mark.parametrize("name", ["CFGMIN", "REVCON_300K", "revcon.old", "CONFIG"])
def test_dl_polys_names_are_known(tmp_path, name):
    assert len(frames_of(shutil.copy(DATA / "REVCON", tmp_path / name))[0]) == 24


@pytest.mark.parametrize("name", ["a.pdb", "a.extxyz", "a.traj"])
@pytest.mark.parametrize(("share", "is_read"), [(1, True), (0.5, False)])
def test_occupancies_count_in_every_format(quartz, tmp_path, name, share, is_read):
    if name == "a.traj":
        quartz.info["occupancy"] = {"0": {"Si": share}, "1": {"O": 1}}
    else:
        quartz.new_array("occupancy", np.where(quartz.numbers == 14, float(share), 1))
    quartz.write(tmp_path / name)
    if is_read:
        assert len(periodic_box(frames_of(tmp_path / name)[0])) == 9
    else:
        with pytest.raises(mdgen.InputError, match="partly occupied"):
            periodic_box(frames_of(tmp_path / name)[0])


def test_occupancies_that_ase_drops_are_seen_and_an_unused_column_is_not(quartz, tmp_path):
    pdb, text = tmp_path / "a.pdb", (DATA / "half_occupied.pdb").read_text()
    pdb.write_text(text.replace("  1.00  0.00", "        0.00"))
    with pytest.raises(mdgen.InputError, match="partly occupied"):
        frames_of(pdb)
    pdb.write_text(text.replace("  1.00 ", "  0.00 ").replace("  0.50 ", "  0.00 "))
    assert len(periodic_box(frames_of(pdb)[0])) == 9
    res = tmp_path / "a.res"
    quartz.write(res)
    assert len(frames_of(res)[0]) == 9
    res.write_text(res.read_text().replace(" 1.0\n", " 10.5\n", 2))
    with pytest.raises(mdgen.InputError, match="partly occupied"):
        frames_of(res)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_a_rounded_mass_names_its_element(decimals):
    common = "Li B O F Na Mg Al Si P K Ca Ti Fe Co Ni Zn Ge Sr Zr Ba La Pb Bi"
    for number in map(atomic_numbers.get, common.split()):
        assert number_of_mass(round(atomic_masses[number], decimals)) == number


def test_a_mass_of_40_is_calcium_in_a_data_file_and_a_dump(glass, tmp_path):
    masses = {"Si": 28, "O": 16, "Ca": 40.0, "Al": 27}
    (tmp_path / "a.dump").write_text(as_dump(glass, list(masses), masses=masses))
    rounded = glass.copy()
    rounded.set_masses([masses[symbol] for symbol in glass.symbols])
    rounded.write(tmp_path / "a.data", format="lammps-data", masses=True)
    for name in ("a.dump", "a.data"):
        assert list(frames_of(tmp_path / name)[0].symbols) == list(glass.symbols)
    assert (number_of_mass(39.948), number_of_mass(59)) == (18, None)  # Ar; Co or Ni


@settings(max_examples=24)
@given(st.permutations(["Si", "O", "Ca", "Al"]))
def test_no_wrong_order_of_elements_is_believed(glass, tmp_path_factory, order):
    """The file has neither charges nor masses."""
    true_order, dump = ["Si", "O", "Ca", "Al"], tmp_path_factory.mktemp("order") / "a.dump"
    dump.write_text(as_dump(glass, true_order))
    if order == true_order:
        assert list(frames_of(dump, elements=order)[0].symbols) == list(glass.symbols)
    else:
        with pytest.raises(mdgen.InputError, match="probably Si,O,Ca,Al"):
            frames_of(dump, elements=order)


def test_bond_lengths_tell_the_order_where_valences_are_unknown(tmp_path):
    glass = ase.io.read(GLASSES / "na2o25_sio2_75.extxyz")
    glass.symbols[0] = "Fe"
    dump = tmp_path / "a.dump"
    dump.write_text(as_dump(glass, ["Si", "O", "Na", "Fe"]))
    assert frames_of(dump, elements=["Si", "O", "Na", "Fe"])
    with pytest.raises(mdgen.InputError, match=r"bonds; .* probably Si,O,Na,Fe"):
        frames_of(dump, elements=["Na", "O", "Si", "Fe"])


@pytest.mark.parametrize("name", ["a.dump.gz", "a.extxyz.gz"])
def test_a_compressed_trajectory_is_unpacked_once(glass, tmp_path, monkeypatch, name):
    order, frames = ["Si", "O", "Ca", "Al"], 12
    if "dump" in name:
        text = "".join(as_dump(glass, order, step) for step in range(frames))
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
    else:
        ase.io.write(tmp_path / name, [glass] * frames)
    size = len(gzip.decompress((tmp_path / name).read_bytes()))
    unpacked, read = [], gzip._GzipReader.read

    def counting(stream, *arguments):
        unpacked.append(read(stream, *arguments))
        return unpacked[-1]

    monkeypatch.setattr(gzip._GzipReader, "read", counting)
    assert len(frames_of(tmp_path / name, elements=order if "dump" in name else None)) == frames
    assert size <= sum(map(len, unpacked)) < 1.5 * size  # its start is read for the format too


@given(st.slices(7))
def test_any_slice_of_a_dump_gives_those_frames(tmp_path_factory, index):
    atom, dump = ase.Atoms("O", cell=[3, 3, 3], pbc=True), tmp_path_factory.mktemp("a") / "a.dump"
    dump.write_text("".join(as_dump(atom, ["O"], step) for step in range(7)))
    steps = [frame.info["timestep"] for frame in frames_of(dump, index, elements=["O"])]
    assert steps == sorted(range(7)[index])


def test_vacuum_is_found_in_any_shape_and_not_in_a_solid(glass):
    assert describe_vacuum(periodic_box(glass)) is None
    for axes, shape in (([2], "slab"), ([0, 1], "wire"), ([0, 1, 2], "cluster")):
        padded = glass.copy()
        padded.wrap()
        padded.center(vacuum=5, axis=axes)
        padded.translate([7, 7, 7])  # so that the gap is inside the cell, and not at its face
        assert f"it is a {shape}" in describe_vacuum(periodic_box(padded))
    large = glass.repeat(2)
    x, y, _ = large.get_scaled_positions().T
    assert "slab or is porous" in describe_vacuum(periodic_box(large[(x + y) % 1 < 0.45]))


def test_the_most_open_zeolite_is_no_vacuum():
    """Siliceous faujasite."""
    sites = [(-0.0539, 0.1253, 0.0359), (0, -0.1062, 0.1062), (-0.0032, -0.0032, 0.1407)]
    sites += [(0.0757, 0.0757, -0.0358), (0.0706, 0.0706, 0.3212)]
    cage = crystal("SiO4", sites, spacegroup=227, setting=2, cellpar=[24.258] * 3 + [90] * 3)
    assert cage.get_chemical_formula() == "O384Si192"
    assert describe_vacuum(periodic_box(cage)) is None


def test_a_slab_has_bonds_but_no_density():
    result = mdgen.structure(DATA / "qslab.extxyz", r_max_A=6)
    assert (result["density_g_cm3"], result["vacuum"][:12]) == (None, "it is a slab")
    assert result["bond_length_A"]["Si-O"] == pytest.approx(1.61, abs=0.01)
