"""What `plan_campaign`, `campaign_status` and `validate_models` return."""

from typing import Literal, NotRequired, TypedDict

from mdgen.results import Json


class VariantPlan(TypedDict):
    """The work at one setting of a sweep."""

    variant: str
    runs: int
    runs_left: int
    core_hours_left: float


class CampaignPlan(TypedDict):
    """A campaign's size, and the work that is left."""

    training_glasses: int
    validation_glasses: int
    potential: str
    protocol: str
    atoms: int
    steps: int
    runs: int
    runs_done: int
    runs_failed: int
    runs_left: int
    runs_outside_validated_range: int
    analyses_left: int
    timed_us_per_atom_step: float | None
    core_hours_left: float
    disk_left_mb: float
    job_memory_mb: int
    variants: NotRequired[list[VariantPlan]]
    notes: NotRequired[list[str]]
    ignored_traces: NotRequired[list[str]]


class PredictorScores(TypedDict):
    """One predictor's RMSE against MD, and the shares of glasses within some relative errors."""

    rmse: float
    within_5_percent: float
    within_10_percent: float
    within_20_percent: float
    within_30_percent: float
    coverage_90: NotRequired[float]


class GroupScores(TypedDict):
    """The scores on some glasses. Each property has them by predictor."""

    glasses: int
    label_noise: dict[str, float] | None
    density_g_cm3: dict[str, PredictorScores]
    bulk_GPa: dict[str, PredictorScores]
    shear_GPa: dict[str, PredictorScores]


class SplitScores(TypedDict):
    """The scores on all glasses of a split, and by their number of oxides."""

    overall: GroupScores
    by_oxides: dict[str, GroupScores]


class ValidatedGlass(TypedDict):
    """One validation glass. Each property has MD's value and every predictor's."""

    composition: str
    density_g_cm3: dict[str, float]
    bulk_GPa: dict[str, float]
    shear_GPa: dict[str, float]


class ValidationReport(TypedDict):
    """What ``validation.json`` holds."""

    format_version: int
    models: dict[str, dict[str, Json]]
    failed_runs: int
    left_out: dict[str, str]
    training: SplitScores
    validation: SplitScores | None
    predictions: list[ValidatedGlass]


class RunCounts(TypedDict):
    """How many runs there are, and how many in each state."""

    runs: int
    done: int
    failed: int
    running: int
    pending: int


class VariantCounts(RunCounts):
    """The runs at one setting of a sweep."""

    variant: str


class MissingRun(TypedDict):
    """A run that is not done, with its progress or its cause of failure."""

    run: str
    split: str
    variant: str
    state: Literal["failed", "running", "pending"]
    fraction_done: float
    cause: str | None
    detail: str | None


class CampaignStatus(RunCounts):
    """Where a campaign stands. A path, or the scores, are None unless they are up to date."""

    complete: bool
    analysed: int
    variants: list[VariantCounts]
    missing: list[MissingRun]
    analysis_errors: list[dict[str, str]]
    dataset: str | None
    models: str | None
    validation: str | None
    figures: str | None
    report: str | None
    scores: ValidationReport | None
