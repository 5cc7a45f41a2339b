"""What the calls behind ``mdgen dataset`` return."""

from typing import NotRequired, TypedDict

from mdgen.results import Json


class DatasetGroup(TypedDict):
    """The runs of one setting. Each list holds the lowest and the highest value."""

    variant: str
    potential: str
    protocol: str
    method: str
    runs: int
    atoms: list[int]
    density_g_cm3: list[float]
    bulk_GPa: list[float]
    shear_GPa: list[float]


class DatasetInfo(TypedDict):
    """A dataset's counts, ranges and provenance."""

    path: str
    format_version: int
    written_by: str
    size_MB: float
    runs: int
    failures: int
    analysed: int
    outside_validated_range: int
    compositions: int
    splits: dict[str, int]
    oxides: list[str]
    md_hours: float
    groups: list[DatasetGroup]
    failed_runs: list[dict[str, str]]
    environments: list[dict[str, str]]
    campaign: dict[str, Json] | None


class ResimulatedRun(TypedDict):
    """A stored run against a new one. It has the changes, or the cause if the new one failed."""

    run_id: str
    verdict: str
    same_cpu_and_versions: bool
    structure: str | None
    density_percent: NotRequired[float]
    bulk_percent: NotRequired[float]
    shear_percent: NotRequired[float]
    cause: NotRequired[str]


class VerifyReport(TypedDict):
    """What was checked in a dataset."""

    path: str
    ok: bool
    arrays_intact: int
    runs: int
    failures: int
    resimulated: list[ResimulatedRun]
    highest_bragg_peak: NotRequired[float | None]
    crystallised: NotRequired[list[str]]


class ExportReport(TypedDict):
    """What was exported."""

    out: str
    format: str
    rows: int


class MergeReport(TypedDict):
    """What a merged dataset got."""

    out: str
    runs: int
    failures: int
    duplicates: int
    duplicates_that_differ: int
    moved_to_train: int


class AnalysisReport(MergeReport):
    """What a dataset got, and whose structure could not be analysed."""

    newly_analysed: int
    analysis_errors: list[dict[str, str]]
