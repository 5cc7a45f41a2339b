import gzip
import json
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import ase.io
import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from typer.testing import CliRunner

import mdgen
from mdgen.cli.main import app
from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import batches
from mdgen.structure_files.frames import read_frames

pytestmark = pytest.mark.slow


def command(*arguments):
    return CliRunner().invoke(app, ["structure", *map(str, arguments)])


def write_dump(path, frames):
    """As ``dump atom`` writes an orthogonal box: types 1 (O) and 2 (Si), and no elements."""
    with path.open("w") as stream:
        for step, atoms in enumerate(frames):
            stream.write(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(atoms)}\n")
            stream.write("ITEM: BOX BOUNDS pp pp pp\n")
            stream.writelines(f"0 {length}\n" for length in atoms.cell.lengths())
            stream.write("ITEM: ATOMS id type xs ys zs\n")
            for n, (x, y, z) in enumerate(atoms.get_scaled_positions()):
                stream.write(f"{n + 1} {1 + (atoms.numbers[n] == 14)} {x} {y} {z}\n")


@pytest.fixture
def square_quartz(quartz):
    from ase.build import make_supercell

    return make_supercell(quartz, [[1, 0, 0], [1, 2, 0], [0, 0, 1]])


def test_a_cif_gives_json_curves_and_a_figure(quartz, tmp_path):
    source, out = tmp_path / "my quartz@1.cif", tmp_path / "curves"
    quartz.write(tmp_path / "plain.cif")
    (tmp_path / "plain.cif").rename(source)
    program = [Path(sys.executable).with_name("mdgen"), "structure", source, "--out", out]
    result = json.loads(subprocess.run([*program, "--json"], capture_output=True).stdout)
    assert result["qn"] == {"Si": [0, 0, 0, 0, 1]}
    assert (result["n4"], result["rings_per_former"]["8"]) == (None, 5)
    for name, table in mdgen.structure(source)["curves"].items():
        written = pd.read_csv(out / f"{name}.csv")
        assert list(written) == list(table)
        assert written.to_numpy() == pytest.approx(pd.DataFrame(table).to_numpy(), rel=1e-5)
    assert (out / "structure.png").read_bytes().startswith(b"\x89PNG")
    again = subprocess.run(program, capture_output=True, text=True)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)
    assert "exists" in again.stderr


def test_the_text_has_the_chosen_cutoff_and_formers():
    glass = Path(__file__).parents[1] / "data" / "cao_al2o3_sio2.extxyz"
    lines = command(glass, "--cutoff", "Ca-O=2.9", "--formers", "Si", "--r-max", 6).stdout
    assert "Ca-O  2.9 " in lines
    assert "Si-O-Si" in lines
    assert "Si-O-Al" not in lines


@pytest.mark.parametrize("name", ["run.extxyz", "run.traj", "XDATCAR", "run.lammpstrj"])
def test_a_trajectory_is_the_mean_of_its_frames(square_quartz, tmp_path, name):
    frames = [square_quartz.copy() for _ in range(4)]
    for seed, frame in enumerate(frames):
        frame.rattle(0.05, seed=seed)
    is_dump = name.endswith("lammpstrj")
    (write_dump if is_dump else ase.io.write)(tmp_path / name, frames)
    settings = {"r_max_A": 6, "elements": ["O", "Si"] if is_dump else None}
    whole = mdgen.structure(tmp_path / name, frames="1:", **settings)
    singles = [mdgen.structure(frame, r_max_A=6) for frame in frames[1:]]
    assert whole["frames"] == 3
    lengths_A = [each["bond_length_A"]["Si-O"] for each in singles]
    assert whole["bond_length_A"]["Si-O"] == pytest.approx(np.mean(lengths_A))
    mean_g = np.mean([each["curves"]["gr"]["Si-O"] for each in singles], axis=0)
    assert whole["curves"]["gr"]["Si-O"] == pytest.approx(mean_g)
    last = mdgen.structure(tmp_path / name, frames=-1, **settings)
    assert last["bond_length_A"]["Si-O"] == pytest.approx(lengths_A[-1])
    assert mdgen.structure(iter(frames), frames="1:", r_max_A=6)["frames"] == 3


def test_the_frames_of_a_dump_are_not_all_held(square_quartz, tmp_path):
    def peak(frames):
        write_dump(tmp_path / "run.dump", [square_quartz.repeat(2)] * frames)
        tracemalloc.start()
        read = sum(1 for _ in read_frames(tmp_path / "run.dump", slice(None), None, ["O", "Si"]))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert read == frames
        return most

    peak(1)
    assert peak(100) < 1.5 * peak(10)


def test_lammps_types_are_never_taken_for_hydrogen_and_helium(square_quartz, tmp_path):
    write_dump(tmp_path / "a.dump", [square_quartz])
    square_quartz.write(tmp_path / "a.data", format="lammps-data")
    square_quartz.write(tmp_path / "masses.data", format="lammps-data", masses=True)
    for name in ("a.dump", "a.data"):
        assert "--elements" in str(command(tmp_path / name).exception)
        assert "names 1" in str(command(tmp_path / name, "--elements", "O").exception)
        assert "6 Si, 12 O" in command(tmp_path / name, "--elements", "O,Si").stdout
    assert "6 Si, 12 O" in command(tmp_path / "masses.data").stdout


def test_the_carbon_that_lammps_writes_for_unnamed_types_is_not_believed(square_quartz, tmp_path):
    dump = tmp_path / "a.dump"
    write_dump(dump, [square_quartz])
    text = dump.read_text().replace("id type", "id type element")
    dump.write_text(re.sub(r"(?m)^(\d+ [12]) ", r"\1 C ", text))
    assert "--elements" in str(command(dump).exception)
    assert "6 Si, 12 O" in command(dump, "--elements", "O,Si").stdout


def test_a_dump_that_is_cut_short_is_refused(square_quartz, tmp_path):
    dump, settings = tmp_path / "a.dump", {"elements": ["O", "Si"], "r_max_A": 6}
    write_dump(dump, [square_quartz] * 3)
    lines = dump.read_text().splitlines()
    dump.write_text("\n".join(lines))  # whole, but for the last line's end
    assert mdgen.structure(dump, **settings)["frames"] == 3
    dump.write_text("\n".join(lines[:-3]) + "\n")
    for frames in (":", -1):
        with pytest.raises(mdgen.InputError, match="within a frame, after 15 atoms"):
            mdgen.structure(dump, frames=frames, **settings)
    with pytest.raises(mdgen.InputError, match="within a frame"):
        mdgen.elastic(dump, elements=["O", "Si"])
    assert mdgen.structure(dump, frames=":-1", **settings)["frames"] == 2


def test_a_data_file_may_be_compressed_and_is_told_to_name_its_style(square_quartz, tmp_path):
    plain = tmp_path / "a.data"
    square_quartz.write(plain, format="lammps-data", masses=True, atom_style="charge")
    (tmp_path / "a.data.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert "6 Si, 12 O" in command(tmp_path / "a.data.gz").stdout
    plain.write_text(plain.read_text().replace("Atoms # charge", "Atoms"))
    assert "'Atoms # charge'" in str(command(plain).exception)


def test_files_saved_on_windows_are_read_or_the_cause_is_named(square_quartz, tmp_path):
    dump, cif = tmp_path / "a.lammpstrj", tmp_path / "a.cif"
    write_dump(dump, [square_quartz])
    dump.write_text(dump.read_text(), newline="\r\n")
    assert "6 Si, 12 O" in command(dump, "--elements", "O,Si").stdout
    square_quartz.write(cif)
    cif.write_text(cif.read_text(), encoding="utf-8-sig")
    assert "byte order mark" in str(command(cif).exception)


def test_a_dataset_is_pointed_to_its_export():
    batch = batches(BUNDLED)[0]
    assert "mdgen dataset export" in str(command(batch).exception)


def changed(atoms, **attributes):
    atoms = atoms.copy()
    for name, value in attributes.items():
        setattr(atoms, name, value)
    return atoms


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (lambda q: "absent.cif", {}, "absent.cif: no such file"),
        (lambda q: __file__, {"format": "cif"}, "cannot read"),
        (lambda q: Atoms(), {}, "0 atoms"),
        (lambda q: changed(q, pbc=[True, True, False]), {}, "periodic"),
        (lambda q: changed(q, cell=q.cell / 10, positions=q.positions / 10), {}, "in Å"),
        (lambda q: changed(q, positions=q.positions * np.nan), {}, "not a number"),
        (lambda q: changed(q, info={"occupancy": {"0": {"Si": 0.5}}}), {}, "occupied"),
        (lambda q: q + q[:1], {}, "atoms 1 and 10"),
        (lambda q: [q, q[1:]], {}, "frame 2"),
        (lambda q: [q], {"frames": "3:"}, "no frame"),
        (lambda q: q, {"frames": "::0"}, "frames must be"),
        (lambda q: q, {"frames": "last"}, "frames must be"),
        (lambda q: q, {"cutoffs_A": {"Na": 3}}, "'Na'.*Si-O"),
        (lambda q: q, {"cutoffs_A": {"Si": float("nan")}}, "must be from"),
        (lambda q: q, {"formers": ["O"]}, "former 'O'"),
        (lambda q: q, {"r_max_A": 1000}, "range of g"),
    ],
)
def test_bad_input_is_named(quartz, source, settings, message):
    with pytest.raises(mdgen.InputError, match=message):
        mdgen.structure(source(quartz), **settings)
