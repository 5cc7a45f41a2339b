"""Where each run of a campaign stands, judged from results/ and the named datasets alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mdgen.campaign.definition import Campaign
from mdgen.campaign.glasses import PlannedGlass
from mdgen.campaign.results_folder import ResultsFolder, Stage
from mdgen.dataset.read import analysed_runs, check_dataset, held_runs, read_rows
from mdgen.dataset.rows import Key
from mdgen.errors import InputError
from mdgen.runs.analysis import analysis_name
from mdgen.runs.folder import analysis_file
from mdgen.runs.recipe import Recipe, digest
from mdgen.runs.status import RunStatus, run_status


class CampaignRun(NamedTuple):
    """One glass and its state. `source` is the dataset that holds it, if no run folder does."""

    glass: PlannedGlass
    recipe: Recipe
    key: Key
    status: RunStatus
    analysed: bool
    source: Path | None = None

    @property
    def name(self) -> str:
        return self.key[0]

    @property
    def finished(self) -> bool:
        return self.status.state in ("done", "failed")

    @property
    def needs_job(self) -> bool:
        """Whether its MD, its stiffness or its structure results are still to be made."""
        return self.status.state != "failed" and not (self.finished and self.analysed)


@dataclass(frozen=True)
class CampaignState:
    """A campaign as it stands at one moment. Finding that out writes nothing."""

    campaign: Campaign
    results: ResultsFolder

    @cached_property
    def other_datasets(self) -> list[Path]:
        """The datasets that runs can be taken from, apart from results/dataset.h5."""
        own = self.results.dataset.resolve()
        named = [path for path in self.campaign.datasets if path != own]
        return [*named, *sorted(self.results.kept.glob("[!.]*.h5"))]

    @cached_property
    def runs(self) -> list[CampaignRun]:
        """Every run, in the order of the campaign's glasses."""
        runs = {}
        measurement = self.campaign.recipe(self.campaign.glasses[0]).measurement
        for glass in self.campaign.glasses:
            recipe = self.campaign.recipe(glass)
            name = recipe.name
            folder = self.results.runs / name
            status = run_status(recipe, folder)
            analysed = analysis_file(folder, measurement, analysis_name()).exists()
            key = (name, measurement)
            runs[key] = CampaignRun(glass, recipe, key, status, analysed)
        for source in self.other_datasets + self._own_dataset:
            with self._reading(source):
                runs |= self._taken_from(source, runs)
        return list(runs.values())

    def _taken_from(self, source: Path, runs: dict[Key, CampaignRun]) -> dict[Key, CampaignRun]:
        """Those of `runs` for which the dataset `source` has more than was found so far."""
        is_good = held_runs(source)
        wanted = [runs[key] for key in is_good if key in runs and runs[key].needs_job]
        analysed = analysed_runs(source, analysis_name()) if wanted else {}
        taken = {}
        for run in wanted:
            # An earlier dataset gives way to one that also has the run's structure results.
            adds_analysis = run.source is not None and run.key in analysed
            if is_good[run.key] and (not run.finished or adds_analysis):
                taken[run.key] = run._replace(
                    status=RunStatus("done", 1.0),
                    analysed=run.analysed or run.key in analysed,
                    source=source,
                )
        failed = {run.key for run in wanted if not is_good[run.key] and not run.finished}
        if failed:
            for row in read_rows(source, failed):
                attempts = row.record.attempts
                if len(attempts) > self.campaign.config.retries:  # or else it is tried again
                    status = RunStatus("failed", 1.0, attempts[-1].cause, attempts[-1].detail)
                    taken[row.key] = runs[row.key]._replace(status=status, source=source)
        return taken

    def check_datasets(self) -> None:
        """Refuse a damaged dataset, if it is the campaign's own or supplies a run.

        This reads them whole, which `runs` and `summary` do not.
        """
        sources = {run.source for run in self.runs if run.source}
        for source in sorted(sources.union(self._own_dataset)):
            with self._reading(source):
                check_dataset(source)

    @property
    def _own_dataset(self) -> list[Path]:
        return [self.results.dataset] if self.results.dataset.exists() else []

    @contextmanager
    def _reading(self, source: Path) -> Iterator[None]:
        """Add to an error about the dataset `source` what the user can do about it."""
        try:
            yield
        except InputError as error:
            if source == self.results.dataset and not source.exists():
                return  # a campaign that is running has just removed it, to make it again
            if source in self.campaign.datasets:
                raise InputError(f"datasets: {error}") from None
            raise InputError(
                f"{error}; put back a good copy, or delete it and what it alone held is made again"
            ) from None

    def inputs_of(self, stage: Stage) -> str:
        """A hash of everything that `stage` would be made from now."""
        match stage:
            case "dataset":
                return self._dataset_inputs
            case "models":
                return models_inputs(self.campaign, self.results)
            case "scores":
                return self.results.stamp("models")
            case "report":
                scores = self.results.stamp("scores") if self.is_current("scores") else ""
                unfinished = [run.name for run in self.runs if not run.finished]
                return digest([self.results.stamp("dataset"), scores, unfinished])

    def is_current(self, stage: Stage) -> bool:
        """Whether the files of `stage` are whole, and belong to this config and these runs."""
        if stage == "models" and not self.campaign.config.train_models:
            return False
        if stage != "dataset":
            made_from: Stage = "models" if stage == "scores" else "dataset"
            if not self.is_current(made_from):
                return False
        return self.results.was_made_from(stage, self.inputs_of(stage))

    @cached_property
    def _dataset_inputs(self) -> str:
        """The finished runs, and the config, which the dataset keeps as its provenance."""
        rows = []
        for run in self.runs:
            if run.finished:
                labels = (run.glass.nominal, run.glass.split, run.glass.variant)
                rows.append((run.key, labels, run.status.state, run.analysed))
        return digest([rows, analysis_name(), self.campaign.config.model_dump(mode="json")])


def models_inputs(campaign: Campaign, results: ResultsFolder) -> str:
    """A hash of the dataset on disk, the settings, and the potential that gives the descriptors."""
    settings = campaign.config.models.model_dump_json()
    return digest([results.stamp("dataset"), settings, campaign.potential.model_dump_json()])
