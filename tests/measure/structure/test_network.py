"""Bonds, Qn and rings: crystals with known answers, and glasses against matscipy and ASE."""

from itertools import combinations

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, make_supercell
from ase.neighborlist import neighbor_list
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matscipy.neighbours import neighbour_list
from matscipy.rings import ring_statistics
from scipy.spatial.transform import Rotation

from mdgen.errors import InputError
from mdgen.measure.structure.analysis import measure_structure, structure_scalars
from mdgen.simulate.box import Box
from mdgen.structure_files.boxes import periodic_box


def rings_of(result):
    return {size: count for size, count in result.rings_per_former.items() if count}


@pytest.mark.parametrize(
    ("name", "coordination", "n", "oxygen", "rings"),
    [
        # Six 6-rings and forty 8-rings pass through each silicon of quartz.
        ("quartz", {"Si": 4}, 4, {"bridging": 1}, {6: 6 / 6, 8: 40 / 8}),
        ("cristobalite", {"Si": 4}, 4, {"bridging": 1}, {6: 12 / 6}),
        ("boron phosphate", {"B": 4, "P": 4}, 4, {"bridging": 1}, {6: 12 / 6}),
        (
            "diopside",
            {"Si": 4, "Ca": 8, "Mg": 6},
            2,
            {"non_bridging": 2 / 3, "bridging": 1 / 3},
            {},
        ),
        ("zircon", {"Si": 4, "Zr": 8}, 0, {"non_bridging": 1}, {}),
    ],
)
def test_crystals_give_their_known_answers(solid, measure, name, coordination, n, oxygen, rings):
    result = measure(solid(name))
    assert result.coordination == coordination
    assert result.qn == {former: np.eye(5)[n].tolist() for former in result.formers}
    assert {kind: x for kind, x in result.oxygen.items() if x} == pytest.approx(oxygen)
    assert rings_of(result) == pytest.approx(rings)
    assert result.n4 == (1 if "B" in coordination else None)


def test_quartz_has_its_measured_geometry(quartz, measure):
    result = measure(quartz)
    assert result.bond_length_A["Si-O"] == pytest.approx(1.609, abs=0.002)
    assert result.angle_deg == pytest.approx({"O-Si-O": 109.47, "Si-O-Si": 143.7}, abs=0.1)
    assert result.density_g_cm3 == pytest.approx(2.646, abs=0.002)


def test_octahedra_share_edges_and_their_oxygen_binds_three(solid, measure):
    stishovite, corundum = measure(solid("stishovite")), measure(solid("corundum"))
    assert stishovite.scalars["Si_cn6"] == corundum.scalars["Al_cn6"] == 1
    assert stishovite.oxygen["tricluster"] == corundum.oxygen["tricluster"] == 1
    # Rutile's octahedra share two edges; corundum's share three edges and a face.
    assert (stishovite.rings_per_former[2], corundum.rings_per_former[2]) == (1, 2)


def test_three_formers_around_one_oxygen_are_no_ring(measure):
    def trio(oxygens):
        corners = [(np.cos(angle), np.sin(angle), 0) for angle in np.radians([0, 120, 240])]
        positions = np.vstack([1.7 * np.array(corners), oxygens(np.array(corners))])
        return measure(Atoms(f"Si3O{len(positions) - 3}", positions, cell=[12] * 3, pbc=True))

    assert rings_of(trio(lambda corners: [(0, 0, 0)])) == {}
    assert rings_of(trio(lambda corners: -1.6 * corners)) == {3: pytest.approx(1 / 3)}


@pytest.mark.parametrize("name", ["na2o25_sio2_75", "cao_al2o3_sio2"])
def test_a_glass_agrees_with_a_direct_count(solid, measure, name):
    glass = solid(name)
    result = measure(glass)
    cutoffs = {tuple(bond.split("-")): cutoff for bond, cutoff in result.cutoff_A.items()}
    i, j, d = neighbor_list("ijd", glass, cutoffs)
    symbols = np.array(glass.get_chemical_symbols())
    formers_bound = np.bincount(i[np.isin(symbols[j], ["Si", "Al"])], minlength=len(glass))
    for element, mean in result.coordination.items():
        assert mean == pytest.approx((symbols[i] == element).sum() / (symbols == element).sum())
        assert result.bond_length_A[f"{element}-O"] == pytest.approx(
            d[symbols[i] == element].mean()
        )
    for element, fractions in result.qn.items():
        n = [(formers_bound[j[i == atom]] > 1).sum() for atom in np.flatnonzero(symbols == element)]
        assert fractions == pytest.approx(np.bincount(n, minlength=5) / len(n))
    assert result.oxygen["non_bridging"] == np.mean(formers_bound[symbols == "O"] == 1)
    corners = [
        (one, oxygen, other)
        for oxygen in np.flatnonzero(symbols == "O")
        for one, other in combinations(j[(i == oxygen) & (symbols[j] == "Si")], 2)
    ]
    angles = glass.get_angles(corners, mic=True)
    assert result.angle_deg["Si-O-Si"] == pytest.approx(angles.mean())
    assert result.angle_spread_deg["Si-O-Si"] == pytest.approx(angles.std())


def test_rings_of_a_glass_are_matscipys(solid, measure):
    glass = solid("na2o25_sio2_75")
    result = measure(glass)
    assert result.oxygen["tricluster"] == 0  # where the two definitions are the same
    network = glass[~(glass.symbols == "Na")].repeat(
        2
    )  # matscipy needs a cell larger than its rings
    assert len(neighbour_list("i", network, 1.9)) == 8 * (network.symbols == "Si").sum()
    counts = np.append(ring_statistics(network, 1.9, maxlength=26), np.zeros(25))
    expected = counts[4:25:2] / (network.symbols == "Si").sum()
    assert np.count_nonzero(expected) >= 8
    assert list(result.rings_per_former.values()) == pytest.approx(expected)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from(["quartz", "cristobalite", "diopside", "stishovite"]),
    repeats=st.tuples(*[st.integers(1, 2)] * 3),
    shears=st.tuples(*[st.integers(-2, 2)] * 3),
    seed=st.integers(0, 1000),
)
def test_the_choice_of_cell_changes_nothing(solid, measure, name, repeats, shears, seed):
    atoms, random = solid(name), np.random.default_rng(seed)
    matrix = np.diag(repeats)
    matrix[np.tril_indices(3, -1)] = shears
    other = make_supercell(atoms, matrix)
    other = other[random.permutation(len(other))]
    other.positions += random.normal(size=3) + random.integers(-2, 3, (len(other), 3)) @ other.cell
    mirrored = -Rotation.random(random_state=seed).as_matrix()
    other.set_cell(other.cell @ mirrored, scale_atoms=True)
    assert measure(other).scalars == pytest.approx(measure(atoms).scalars)


def test_a_few_atoms_of_a_modifier_get_the_cutoff_that_many_give(solid, measure):
    glass = solid("na2o25_sio2_75")
    cutoff_A = measure(glass).cutoff_A["Na-O"]
    assert 3.0 < cutoff_A < 3.4
    glass.symbols[np.flatnonzero(glass.symbols == "Na")[:24]] = 3 * [
        "Li", "K", "Rb", "Cs", "Mg", "Ca", "Sr", "Ba",
    ]  # fmt: skip
    rare = [cutoff for bond, cutoff in measure(glass).cutoff_A.items() if bond != "Si-O"]
    assert np.median(rare) == pytest.approx(cutoff_A, abs=0.15)
    assert rare == pytest.approx([cutoff_A] * 9, abs=0.5)


def test_cutoffs_and_formers_can_be_chosen(solid, measure):
    assert measure(solid("diopside"), cutoffs_A={"O-Ca": 2.45}).coordination["Ca"] == 4
    glass = solid("cao_al2o3_sio2")
    alone = measure(glass, formers=["Si"])
    assert list(alone.qn) == ["Si"]
    assert alone.qn["Si"][4] < measure(glass).qn["Si"][4] / 2
    with pytest.raises(InputError, match="shares oxygen with"):
        measure(glass, cutoffs_A={"Si": 5})


@pytest.mark.parametrize(
    ("atoms", "coordination"),
    [
        (bulk("Cu"), {"Cu": 12}),
        (bulk("Si"), {"Si": 4}),
        (bulk("NaCl", "rocksalt", a=5.64), {"Na": 6}),
        (bulk("CaF2", "fluorite", a=5.46), {"Ca": 8}),
        (bulk("MgO", "rocksalt", a=4.21), {"Mg": 6}),
        (Atoms("SiO", [(0, 0, 0), (5, 5, 5)], cell=[10] * 3, pbc=True), {"Si": 0}),
    ],
)
def test_solids_without_a_network(measure, atoms, coordination):
    result = measure(atoms)
    assert result.coordination == coordination
    assert result.ring_size_mean is None
    assert np.isfinite(list(result.scalars.values())).all()


def test_a_runs_scalars_pool_valences_and_ignore_the_range_of_g(solid):
    glass = solid("na2o25_sio2_75")
    kinds = np.array([{"Na": 0, "O": 3, "Si": 4}[name] for name in glass.symbols])
    kinds[np.flatnonzero(kinds == 0)[::2]] = 2
    box = Box(("Fe2+", "K", "Fe3+", "O", "Si"), kinds, glass.positions, np.array(glass.cell))
    scalars = structure_scalars(box)
    assert scalars == measure_structure(box).scalars
    assert [name for name in scalars if "coordination" in name] == [
        "Si_coordination",
        "Fe_coordination",
    ]


def test_a_trace_of_oxygen_does_not_make_a_sulfide_an_oxide():
    sulfide = bulk("ZnS", "zincblende", 5.41, cubic=True).repeat(2)
    sulfide.symbols[1] = "O"
    found = measure_structure(periodic_box(sulfide), r_max_A=6)
    assert (found.ligand, found.coordination) == ("S", {"Zn": 4 - 4 / 32})
