"""Where each run of a campaign stands, judged from results/ and the named datasets alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mdgen.campaign.definition import Campaign
from mdgen.campaign.glasses import PlannedGlass
from mdgen.campaign.results import MODEL_FILES, ResultsFolder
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
    """One look at a campaign. Taking it writes nothing."""

    campaign: Campaign
    results: ResultsFolder

    @cached_property
    def other_datasets(self) -> list[Path]:
        """The datasets that runs can be taken from, but for the campaign's own."""
        own = self.results.dataset.resolve()
        named = [path for path in self.campaign.datasets if path != own]
        return [*named, *sorted(self.results.kept.glob("[!.]*.h5"))]

    @cached_property
    def runs(self) -> list[CampaignRun]:
        """In the order of the campaign's glasses."""
        runs, folder = {}, self.results.runs
        measurement = self.campaign.recipe(self.campaign.glasses[0]).measurement
        for glass in self.campaign.glasses:
            recipe = self.campaign.recipe(glass)
            key = recipe.name, measurement
            own = folder / key[0]
            analysed = analysis_file(own, measurement, analysis_name()).exists()
            runs[key] = CampaignRun(glass, recipe, key, run_status(recipe, own), analysed)
        for source in self.other_datasets + self._own_dataset:
            with self._reading(source):
                runs |= self._taken_from(source, runs)
        return list(runs.values())

    def _taken_from(self, source: Path, runs: dict[Key, CampaignRun]) -> dict[Key, CampaignRun]:
        """The runs that `source` has and that nothing before it has, or has with its analysis."""
        held = held_runs(source)
        wanted = [runs[key] for key in held if key in runs and runs[key].needs_job]
        analysed = analysed_runs(source, analysis_name()) if wanted else {}
        taken = {
            run.key: run._replace(
                status=RunStatus("done", 1.0),
                analysed=run.analysed or run.key in analysed,
                source=source,
            )
            for run in wanted
            if held[run.key] and (not run.finished or (run.source and run.key in analysed))
        }
        if failed := {run.key for run in wanted if not (held[run.key] or run.finished)}:
            for row in read_rows(source, failed):
                if len(attempts := row.record.attempts) > self.campaign.config.retries:
                    status = RunStatus("failed", 1.0, attempts[-1].cause, attempts[-1].detail)
                    taken[row.key] = runs[row.key]._replace(status=status, source=source)
        return taken

    def check_datasets(self) -> None:
        """Refuse a damaged dataset, if it is the campaign's own or supplies a run.

        This reads them whole, which `runs` and `summary` do not.
        """
        for source in sorted(
            {run.source for run in self.runs if run.source} | {*self._own_dataset}
        ):
            with self._reading(source):
                check_dataset(source)

    @property
    def _own_dataset(self) -> list[Path]:
        return [self.results.dataset] if self.results.dataset.exists() else []

    @contextmanager
    def _reading(self, source: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if source in self.campaign.datasets:
                raise InputError(f"datasets: {error}") from None
            raise InputError(
                f"{error}; put back a good copy, or delete it and what it alone held is made again"
            ) from None

    def dataset_stamp(self) -> str:
        """Names the dataset that the finished runs give. Its size unmasks a file put over it."""
        rows = [
            (key, glass.nominal, glass.split, glass.variant, status.state, analysed)
            for glass, _, key, status, analysed, _ in filter(lambda run: run.finished, self.runs)
        ]
        return digest([rows, analysis_name(), self.results.dataset.stat().st_size])

    @cached_property
    def dataset_is_current(self) -> bool:
        """Whether results/dataset.h5 holds exactly the runs that have finished."""
        exists = self.results.dataset.exists()
        return exists and self.results.stamp("dataset") == self.dataset_stamp()

    @property
    def models_are_current(self) -> bool:
        """Whether the models come from that dataset and today's settings."""
        results = self.results
        return (
            self.campaign.config.train_models
            and self.dataset_is_current
            and results.stamp("models") == models_stamp(self.campaign, results)
            and all((results.models / name).exists() for name in MODEL_FILES)
        )

    @property
    def scores_are_current(self) -> bool:
        """Whether results/validation.json scores those models."""
        return self.models_are_current and self.results.validation.exists()

    def report_stamp(self) -> str:
        """Names the report that the dataset, the scores and the unfinished runs give."""
        scores = self.results.stamp("models") if self.scores_are_current else ""
        unfinished = [run.name for run in self.runs if not run.finished]
        return digest([self.results.stamp("dataset"), scores, unfinished])

    @property
    def report_is_current(self) -> bool:
        """Whether results/report.html shows the campaign as it stands."""
        exists = self.dataset_is_current and self.results.report.exists()
        return exists and self.results.stamp("report") == self.report_stamp()


def models_stamp(campaign: Campaign, results: ResultsFolder) -> str:
    """Names the models that the dataset on disk gives. Descriptors come from the potential."""
    settings = campaign.config.models.model_dump_json()
    return digest([results.stamp("dataset"), settings, campaign.potential.model_dump_json()])
