"""All that lies in results/, MD excepted, belongs to the present config or is gone."""

import json

import pytest

import mdgen
from mdgen.dataset.read import DatasetFile
from mdgen.runs.folder import locked

pytestmark = pytest.mark.slow

LEARNED = ("models", "validation.json", "figures")


def learned_files(study):
    return [name for name in LEARNED if (study.results / name).exists()]


def stored_config(study):
    with DatasetFile(study.results / "dataset.h5") as dataset:
        return dataset.campaign


def test_a_campaign_cut_until_nothing_can_be_trained_keeps_no_model_and_no_score(finished):
    quenches = finished.quenches()
    assert "RMSE" in (finished.results / "report.html").read_text()
    with finished.editing("potential.yaml") as potential:
        potential["pairs"]["K-O"]["A_eV"] *= 100  # so that the only glass fails
    with finished.editing() as config:
        config |= {"train": {"compositions": ["60SiO2-40K2O"]}, "retries": 0}
        del config["validation"]
    finished.run(status=1)
    assert not learned_files(finished)
    report = (finished.results / "report.html").read_text()
    assert "RMSE" not in report and "CaO" not in report
    assert stored_config(finished)["validation"]["compositions"] == []
    assert finished.quenches().items() > quenches.items()


def test_switching_training_off_removes_the_models_but_not_the_users_files(finished):
    (finished.results / "figures/mine.png").write_text("mine")
    with finished.editing() as config:
        config["train_models"] = False
    finished.call("mdgen", "run", "--dry-run")
    finished.call("snakemake", "--summary")
    assert learned_files(finished) == list(LEARNED)
    assert finished.run()["complete"]
    assert list(finished.written("[mvf]*/*")) == ["figures/mine.png"]
    assert learned_files(finished) == ["figures"]
    assert not finished.written("logs/train.log")
    assert stored_config(finished)["train_models"] is False


@pytest.mark.parametrize("name", ["models/md.npz", "validation.json"])
def test_a_truncated_result_is_not_offered_and_is_made_again(finished, reference, name):
    path = finished.results / name
    path.write_bytes(path.read_bytes()[:100])
    assert (finished.status()["complete"], finished.status()["scores"]) == (False, None)
    assert finished.run()["complete"]
    assert finished.numbers() == reference.numbers()
    mdgen.predict("SiO2", model=finished.results / "models/md.npz")


def test_of_two_runs_at_once_each_reports_its_own_config_and_the_later_one_stays(finished):
    """The second config is the one whose results lay there when both started."""
    original = (finished.folder / "config.yaml").read_text()
    with finished.editing() as config:
        config["train"]["compositions"].append("70SiO2-30Na2O")
        del config["validation"]
    campaign = mdgen.load_campaign(finished.folder / "config.yaml")
    new_run = campaign.recipe(campaign.glasses[-1]).name
    with locked(finished.results / "runs" / new_run):  # which keeps the first from ending
        first = finished.start("mdgen", "run", "--json")
        assert finished.wait_for(lambda: finished.written("logs/simulate/70SiO2*"), first)
        (finished.folder / "config.yaml").write_text(original)
        second = finished.start("mdgen", "run", "--json")
        assert "Waiting for the campaign" in second.stderr.readline()

    summaries = [json.loads(finished.finish(process)[0]) for process in (first, second)]
    assert [each["complete"] for each in summaries] == [True, True]
    assert [len(each["scores"]["predictions"]) for each in summaries] == [0, 1]
    assert finished.status()["scores"] == summaries[1]["scores"]
    assert "70SiO2" not in (finished.results / "report.html").read_text()


def test_status_takes_the_arguments_of_run(finished):
    def status(*arguments):
        return json.loads(finished.call("mdgen", "status", "--json", *arguments)[0])

    arguments = ["--cores", "1", "--config", "validation=", "train_models=false"]
    summary = finished.run(*arguments)
    assert (summary["runs"], summary["complete"]) == (3, True)
    assert status(*arguments) == summary
    assert not status()["complete"]

    profile = finished.folder / "profiles/mine/config.yaml"
    profile.parent.mkdir(parents=True)
    profile.write_text("config: {seed: 4}")
    assert status("--profile", "mine")["pending"] == 4
    assert "--directory" in finished.call("mdgen", "status", "study", status=2)[1]
