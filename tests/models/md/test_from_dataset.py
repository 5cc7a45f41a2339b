"""Training and validation through real dataset files, with labels from a known law."""

import json
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from mdgen import ModelSettings, load_model, suggest, train_models, validate_models
from mdgen.chemistry.composition import formula_units, parse_composition
from mdgen.chemistry.grids import grid, random_glasses
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.report.tables import scores_table
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import Attempt, Glass, RunRecord
from mdgen.simulate.box import Box
from mdgen.simulate.protocol import load_protocol

pytestmark = pytest.mark.slow

POTENTIALS = {name: load_potential(name) for name in ("teter", "bks")}
QUICK = load_protocol("quick")
VOLUMES_CM3_MOL = {"SiO2": 27, "Na2O": 23, "CaO": 14, "Al2O3": 38}
ADDITIVES = ["Na2O", "CaO", "Al2O3"]


def density(glass):
    mass = sum(x * parse_oxide(oxide).molar_mass_g_mol for oxide, x in glass.items())
    return mass / sum(x * VOLUMES_CM3_MOL[oxide] for oxide, x in glass.items())


def row(written, split="train", *, replica=0, shift=0.0, failed=False, potential="teter"):
    nominal = parse_composition(written)
    recipe = Recipe(formula_units(nominal, 600), POTENTIALS[potential], QUICK, replica=replica)
    rho = density(recipe.composition) + shift
    properties = {"density_g_cm3": rho, "bulk_GPa": 9 * rho**2, "shear_GPa": 70 / rho}
    box = Box(("O",), np.zeros(1, dtype=int), np.zeros((1, 3)), np.eye(3))
    thermo = {"time_ps": np.ones(1), "stage": np.zeros(1)}
    glass = None if failed else Glass(properties, np.eye(6), box, thermo, {}, 1.0, 1.0)
    attempt = Attempt(1, "boiled", "the melt boiled") if failed else Attempt(1)
    record = RunRecord(recipe, recipe.name, "hessian-0", (attempt,), ({},), glass)
    return Row(record, nominal.label, split)


def study(folder, rows, potential="teter"):
    write_dataset(folder / "dataset.h5", rows)
    train_models(folder / "dataset.h5", potential, ModelSettings(), folder / "models")
    return validate_models(
        folder / "dataset.h5", folder / "models", folder / "validation.json", folder / "figures"
    )


def test_a_campaign_is_scored_beside_its_baselines(tmp_path):
    systems = [[], *([oxide] for oxide in ADDITIVES), ["Na2O", "CaO"]]
    training = [glass for system in systems for glass in grid(system)]
    unseen = [
        row(glass, "validation")
        for oxides in (3, 4)
        for glass in random_glasses(
            ADDITIVES, oxides=oxides, count=6, seed=0, atoms=600, training=training
        )
    ]
    report = study(tmp_path, [*map(row, training), *unseen])

    assert json.loads((tmp_path / "validation.json").read_text()) == report
    sizes = {
        split: {count: scored["glasses"] for count, scored in report[split]["by_oxides"].items()}
        for split in ("training", "validation")
    }
    assert sizes == {"training": {"1": 1, "2": 21, "3": 21}, "validation": {"3": 6, "4": 6}}

    built = [each.record.recipe.composition for each in unseen]
    truth = np.array([density(glass) for glass in built])
    model = load_model(tmp_path / "models/gbm-lasso.npz")
    predicted = [model.predict(glass)["density_g_cm3"] for glass in built]
    mean = np.mean([density(glass) for glass in training])
    scored = report["validation"]["overall"]["density_g_cm3"]
    assert scored["gbm-lasso"]["rmse"] == pytest.approx(np.sqrt(np.mean((truth - predicted) ** 2)))
    assert scored["mean"]["rmse"] == pytest.approx(np.sqrt(np.mean((truth - mean) ** 2)))
    assert scored["mean"]["within_5_percent"] == np.mean(abs(truth - mean) / truth <= 0.05)
    assert max(scored["gbm-lasso"]["rmse"], scored["ridge"]["rmse"]) < scored["mean"]["rmse"] / 5
    assert scored["gaussian-process"]["rmse"] < scored["ridge"]["rmse"] / 2
    listed = {each["composition"]: each["density_g_cm3"]["md"] for each in report["predictions"]}
    assert listed == pytest.approx({glass.label: density(glass) for glass in built})

    text = scores_table(report)
    assert "12 validation glasses, after training on 43 glasses" in text
    assert all(f"{each['rmse']:.4f}" in text for each in scored.values())
    assert imread(tmp_path / "figures/parity.png").std() > 0.05


def test_validation_labels_cannot_reach_the_model(tmp_path):
    files = []
    for shift in (0, 1):
        rows = [*map(row, grid(["CaO"])), row("88SiO2-12CaO", "validation", shift=shift)]
        write_dataset(tmp_path / "dataset.h5", rows)
        path = train_models(tmp_path / "dataset.h5", "teter", ModelSettings(), tmp_path)
        files.append(path.read_bytes())
    assert files[0] == files[1]


def test_run_ids_choose_the_runs(tmp_path):
    rows = [*map(row, grid(["CaO"])), row("80SiO2-20Na2O"), row("70SiO2-30Na2O", failed=True)]
    rows += [row(glass, "validation") for glass in ("88SiO2-12CaO", "77.5SiO2-22.5CaO")]
    dataset, ids = tmp_path / "d.h5", [each.record.run_id for each in (*rows[:7], rows[-1])]
    write_dataset(dataset, rows)
    train_models(dataset, "teter", ModelSettings(), tmp_path, run_ids=ids)
    report = validate_models(dataset, tmp_path, tmp_path / "v.json", tmp_path, run_ids=ids)
    assert load_model(tmp_path).oxides == ("CaO", "SiO2")
    assert [each["composition"] for each in report["predictions"]] == ["77.5SiO2-22.5CaO"]
    assert report["failed_runs"] == 0


def test_label_noise_comes_from_replicas(tmp_path):
    twins = [row("88SiO2-12CaO", "validation", replica=i, shift=i - 0.5) for i in range(2)]
    report = study(tmp_path, [*map(row, grid(["CaO"])), *twins])
    overall = report["validation"]["overall"]
    assert overall["label_noise"]["density_g_cm3"] == pytest.approx(0.5)
    # Their mean is on the law, but neither run is.
    assert overall["density_g_cm3"]["gaussian-process"]["rmse"] < 0.01
    assert overall["density_g_cm3"]["gaussian-process"]["coverage_90"] == 0
    assert "Scatter of MD alone" in scores_table(report)


def test_a_campaigns_failed_and_validation_glasses_are_not_suggested(tmp_path):
    spent, new = ["55SiO2-45CaO", "60SiO2-40CaO"], "87.5SiO2-12.5CaO"
    rows = [*map(row, grid(["CaO"])), row(spent[0], failed=True), row(spent[1], "validation")]
    dataset, models = tmp_path / "results/dataset.h5", tmp_path / "results/models"
    write_dataset(dataset, rows)
    file = train_models(dataset, "teter", ModelSettings(), models)
    for model in (models, file):
        assert suggest(1, model=model, among=[*spent, new])[0]["composition"] == new
    dataset.unlink()
    assert suggest(1, model=models, among=[*spent, new])[0]["composition"] in spent


def test_failures_and_unfair_glasses_are_reported_not_scored(tmp_path):
    rows = [
        *map(row, grid(["CaO"])),
        row("80SiO2-20Na2O", failed=True),
        row("88SiO2-12Na2O", "validation"),
        row("80SiO2-20CaO", "validation", replica=1),
        row("88SiO2-12CaO", "validation"),
    ]
    report = study(tmp_path, rows)
    assert report["left_out"] == {
        "88SiO2-12Na2O": "no training glass has Na2O",
        "80SiO2-20CaO": "it is also a training glass",
    }
    assert [each["composition"] for each in report["predictions"]] == ["88SiO2-12CaO"]
    assert "1 failed run." in scores_table(report)
    assert "Not scored: 88SiO2-12Na2O" in scores_table(report)


def test_silica_alone_gives_the_mean_of_its_replicas(tmp_path):
    rows = [row("SiO2", replica=i, shift=0.1 * i, potential="bks") for i in range(3)]
    report = study(tmp_path, rows, "bks")
    linear = load_model(tmp_path / "models/gbm-lasso.npz").predict("SiO2")
    assert linear["density_g_cm3"] == pytest.approx(density({"SiO2": 1}) + 0.1)
    process = load_model(tmp_path / "models").predict("SiO2")
    assert process["density_g_cm3"] == pytest.approx(linear["density_g_cm3"], rel=0.002)
    assert 0.04 < process["density_g_cm3_std"] < 0.15  # the runs' deviation is 0.1
    assert report["validation"] is None
    assert report["training"]["overall"]["glasses"] == 1
    assert "No validation glass" in scores_table(report)
    assert "GBM-LASSO found no trend" in scores_table(report)

    write_dataset(tmp_path / "other.h5", [row("SiO2", "validation")])
    with pytest.raises(InputError, match=r"potential 'bks'.*made with 'teter'"):
        validate_models(tmp_path / "other.h5", tmp_path / "models", tmp_path / "v.json", tmp_path)


def edited(pair):
    """Teter's potential under its own name, with one repulsion changed."""
    content = POTENTIALS["teter"].model_dump()
    content["pairs"][pair]["A_eV"] *= 1.01
    return Potential.model_validate(content)


def test_contents_and_not_names_decide_what_fits_a_model(tmp_path):
    dataset, other, settings = tmp_path / "dataset.h5", tmp_path / "other.h5", ModelSettings()
    write_dataset(dataset, map(row, grid(["CaO"])[:2]))
    with pytest.raises(InputError, match="made with potential 'teter', whose parameters differ"):
        train_models(dataset, edited("Ca-O"), settings, tmp_path)
    train_models(dataset, edited("K-O"), settings, tmp_path)

    def validate(measurement="hessian-0", **changes):
        unseen = row("88SiO2-12CaO", "validation")
        recipe = replace(unseen.record.recipe, **changes)
        record = replace(unseen.record, recipe=recipe, measurement=measurement)
        write_dataset(other, [replace(unseen, record=record)])
        return validate_models(other, tmp_path, tmp_path / "v.json", tmp_path)

    for named, change in {
        "potential 'teter'": {"potential": edited("Ca-O")},
        "protocol 'quick'": {"protocol": QUICK.model_copy(update={"segment_ps": 1})},
        "method 'hessian'": {"measurement": "hessian-1"},
    }.items():
        with pytest.raises(InputError, match=f"{named}.*whose settings differ"):
            validate(**change)
    renamed = POTENTIALS["teter"].model_copy(update={"name": "mine"})
    assert validate(potential=renamed)["validation"]["overall"]["glasses"] == 1


@pytest.mark.parametrize("count", [2, 4])
def test_a_handful_of_glasses(tmp_path, count):
    rows = [*map(row, grid(["CaO"])[:count]), row("92SiO2-8CaO", "validation")]
    scored = study(tmp_path, rows)["validation"]["overall"]["density_g_cm3"]
    assert scored["gbm-lasso"]["rmse"] <= scored["mean"]["rmse"] + 1e-12


def test_no_good_training_run(tmp_path):
    with pytest.raises(InputError, match=r"no good training run to learn from \(1 failed\)"):
        study(tmp_path, [row("SiO2", failed=True)])
    assert not (tmp_path / "models").exists()
