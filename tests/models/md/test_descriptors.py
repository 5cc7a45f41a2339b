from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition as Formula
from scipy import optimize, stats
from sklearn.utils import estimator_checks

from mdgen import ModelSettings, load_model
from mdgen.errors import InputError
from mdgen.forcefield.potential import load_potential
from mdgen.models.md.descriptors import descriptor_names, descriptors
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.ions import ion_table
from mdgen.models.md.training import fit_gbm_lasso
from mdgen.models.md.transformer import ForceFieldDescriptors

TETER = load_potential("teter")
TABLE_1 = pd.read_csv(Path(__file__).parent / "data/hu2020_table1.csv", comment="#", index_col=0)


def named(potential=TETER, **moles):
    table = ion_table(potential, list(moles))
    row = descriptors(table, np.array([list(moles.values())], dtype=float))[0]
    return dict(zip(descriptor_names(table), row, strict=True))


def test_the_shipped_potential_gives_table_1():
    cations = TABLE_1.index.drop("O")
    table = ion_table(TETER, [TETER.species[element].oxide for element in cations])
    printed = TABLE_1.loc[[*cations, "O"]]
    expected = printed[["A_eV", "Bprime_printed", "C_eV_A6"]].to_numpy().T
    np.testing.assert_allclose(table.parameters, expected, rtol=5e-6)
    np.testing.assert_array_equal(table.charges_e, printed["charge_e"])


def test_every_descriptor_against_scipy_and_pymatgen():
    ours = named(SiO2=65, Na2O=10, K2O=5, CaO=8, Y2O3=7, B2O3=5)
    atoms = Formula("(SiO2)65(Na2O)10(K2O)5(CaO)8(Y2O3)7(B2O3)5")
    ions = TABLE_1.loc[[str(element) for element in atoms]]
    c = np.array([atoms.get_atomic_fraction(element) for element in atoms])

    means = {}
    for name, column in (("A", "A_eV"), ("Bprime", "Bprime_printed"), ("C", "C_eV_A6")):
        means |= {f"{name}[p={p}]": stats.pmean(ions[column], p, weights=c) for p in range(-4, 5)}
        means[f"{name}[sd]"] = np.sqrt(np.cov(ions[column], aweights=c))
    names = list(means)
    products = {f"{u}*{v}": means[u] * means[v] for i, u in enumerate(names) for v in names[i:]}
    charge = (ions["charge_e"] * c).groupby(ions["charge_e"]).sum()
    coulomb = {
        f"coulomb[{m:+g},{n:+g}]": charge[m] * charge[n]
        for m in charge.index
        for n in charge.index
        if m <= n
    }
    assert (len(coulomb), len(means), len(products), len(ours)) == (15, 30, 465, 511)
    assert ours.pop("mass") == pytest.approx(float(atoms.weight) / atoms.num_atoms, rel=1e-4)
    assert ours == pytest.approx(coulomb | means | products, rel=2e-5)


def test_phosphorus_adds_a_charge_class():
    assert len(named(SiO2=1)) == 511
    with_phosphorus = named(SiO2=90, P2O5=10)
    assert len(with_phosphorus) == 517
    assert with_phosphorus["coulomb[+3,+3]"] == pytest.approx((3 * 20 / 340) ** 2)


def test_lithium_is_finite_and_continuous():
    silica = named(SiO2=1)
    assert named(SiO2=1, Li2O=0) == pytest.approx(silica, rel=1e-12)
    assert named(SiO2=1, Li2O=1e-8) == pytest.approx(silica, rel=1e-4, abs=1e-7)

    glass = named(SiO2=2, Li2O=1)  # Si2 Li2 O5
    assert glass["C[p=1]"] == pytest.approx((2 * 54.681 + 5 * 192.58) / 9)
    for p in range(-4, 1):
        assert glass[f"C[p={p}]"] == pytest.approx(stats.pmean([54.681, 192.58], p, weights=[2, 5]))


def test_a_potential_without_dispersion_between_oxygens_is_finite_and_continuous():
    table = ion_table(TETER, ["Li2O", "SiO2"])
    table.parameters[2, -1] = 0
    pure, trace = descriptors(table, np.array([[1, 0], [1, 1e-30]]))
    assert np.isfinite(pure).all()
    assert trace == pytest.approx(pure, abs=0.1)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    st.dictionaries(
        st.sampled_from(sorted(TETER.species_of_oxide)), st.floats(0.01, 100), min_size=1
    )
)
def test_only_the_composition_matters(moles):
    ours = named(**moles)
    rescaled = named(**{oxide: 3 * amount for oxide, amount in reversed(moles.items())})
    assert ours == pytest.approx(rescaled, rel=1e-9)
    assert np.isfinite(list(ours.values())).all()
    assert np.all(np.diff([ours[f"A[p={p}]"] for p in range(-4, 5)]) > 0)


def test_a_morse_ion_is_described_by_its_bond():
    def energy_eV(r):  # Pedone's Si-O
        morse = 0.340554 * ((1 - np.exp(-2.0067 * (r - 2.1))) ** 2 - 1)
        return morse + 1 / r**12 - 14.399645 * 2.4 * 1.2 / r

    r = optimize.minimize_scalar(energy_eV, (1, 1.4, 2)).x
    stiffness = (energy_eV(r - 1e-4) - 2 * energy_eV(r) + energy_eV(r + 1e-4)) / 1e-8
    table = ion_table(load_potential("pedone"), ["SiO2"])
    assert table.parameter_names == ("length", "energy", "stiffness")
    assert table.parameters[:, 0] == pytest.approx([r, -energy_eV(r), stiffness], rel=1e-5)


@pytest.mark.parametrize("name", ["pedone", "shik"])
def test_bonds_lengthen_and_soften_down_a_group_and_traces_change_little(name):
    potential = load_potential(name)
    length, energy, stiffness = ion_table(potential, ["Li2O", "Na2O", "K2O"]).parameters[:, :3]
    assert (np.diff([-length, energy, stiffness]) < 0).all()
    oxides = list(potential.species_of_oxide)
    table, silica = ion_table(potential, oxides), np.eye(len(oxides))[[oxides.index("SiO2")]]
    pure, traces = (descriptors(table, silica + trace) for trace in (0, 1e-6))
    assert traces == pytest.approx(pure, rel=1e-2, abs=1e-3)


def test_shiks_coulomb_descriptors_follow_its_oxygen_charge():
    ours = named(load_potential("shik"), SiO2=3, Na2O=1)  # Si3 Na2 O7
    silicon, sodium = 3 * 1.7755 / 12, 2 * 0.6018 / 12
    assert len(ours) == 496 + 6
    assert ours["coulomb[+0.6018,+1.7755]"] == pytest.approx(sodium * silicon)
    assert ours["coulomb[+0.6018,O]"] == pytest.approx(-sodium * (sodium + silicon))


@pytest.mark.parametrize("name", ["pedone", "shik"])
def test_a_stored_model_of_binaries_predicts_a_ternary(name, tmp_path):
    oxides, law = ["SiO2", "Na2O", "CaO"], np.array([[2.2, 38, 31], [3, 40, 8], [3.5, 100, 38]])
    steps = np.linspace(0.02, 0.35, 12)
    binaries = np.array([row for x in steps for row in ([1 - x, x, 0], [1 - x, 0, x])])
    glasses = SimulatedGlasses.from_runs(oxides, binaries, binaries @ law)
    fit_gbm_lasso(glasses, load_potential(name), ModelSettings(folds=3)).save(tmp_path / "m.npz")
    found = load_model(tmp_path / "m.npz").predict("70SiO2-10Na2O-20CaO")
    assert [found[key] for key in ("density_g_cm3", "bulk_GPa", "shear_GPa")] == pytest.approx(
        [0.7, 0.1, 0.2] @ law, rel=0.03
    )


def test_the_transformer_reads_column_names():
    frame = pd.DataFrame({"Na2O": [25, 0.25], "sio2": [75, 0.75]})
    result = ForceFieldDescriptors().set_output(transform="pandas").fit_transform(frame)
    for row in result.to_dict("records"):
        assert row == pytest.approx(named(SiO2=75, Na2O=25))


@pytest.mark.parametrize(
    ("options", "table", "cause"),
    [
        ({}, [[75, 25]], "give `oxides`"),
        ({"oxides": ["SiO2"]}, [[75, 25]], r"shape \(glasses, 1\)"),
        ({"oxides": ["SiO2", "CaO"]}, [[75, 25], [75, 5]], "row 1: the amounts total 80"),
        ({"oxides": ["SiO2", "CaO"]}, pd.DataFrame({"CaO": [25], "SiO2": [75]}), "columns are"),
        ({"oxides": ["SiO2", "CaO"], "potential": "bks"}, [[75, 25]], "'bks' has no CaO"),
    ],
)
def test_the_transformer_refuses(options, table, cause):
    with pytest.raises(InputError, match=cause):
        ForceFieldDescriptors(**options).fit(table)


# scikit-learn's other checks feed random numbers, which are not compositions.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
    ],
)
def test_the_transformer_follows_scikit_learn(check):
    check("ForceFieldDescriptors", ForceFieldDescriptors())
