"""What `predict`, `suggest`, `calibrate` and `train_speciation` return."""

from typing import NotRequired, TypedDict


class Prediction(TypedDict, total=False):
    """One glass. Which keys it has depends on the model and on what was asked for."""

    composition: str
    in_training_range: bool
    ignored: str

    # An oxide glass. An uncertainty is None where the model has none.
    density_g_cm3: float
    density_g_cm3_std: float | None
    bulk_GPa: float
    bulk_GPa_std: float | None
    shear_GPa: float
    shear_GPa_std: float | None
    young_GPa: float
    young_GPa_std: float | None
    poisson: float
    poisson_std: float | None

    # Its network, with ``structure=True``: first as fractions of all former cations,
    Si4: float
    Si3: float
    Si2: float
    Si1: float
    Si0: float
    Si5: float
    Si6: float
    P3: float
    P2: float
    P1: float
    P0: float
    B3: float
    B4: float
    Al4: float
    Al6: float
    # and then as fractions of their own element.
    Si_Q0: float
    Si_Q1: float
    Si_Q2: float
    Si_Q3: float
    Si_Q4: float
    P_Q0: float
    P_Q1: float
    P_Q2: float
    P_Q3: float
    N4: float
    structure_in_training_range: bool

    # A chalcogenide. The open end of a class's range is None.
    refractive_index: float
    refractive_index_std: float
    wavelength_band: str
    tg_class: str
    tg_from_K: float | None
    tg_to_K: float | None
    expansion_class: str
    expansion_from_ppm_K: float | None
    expansion_to_ppm_K: float | None
    index_class: str
    index_from: float | None
    index_to: float | None


class Suggestion(TypedDict):
    """A glass that is worth simulating, with what the model now predicts for it."""

    composition: str
    density_g_cm3: float
    density_g_cm3_std: float
    bulk_GPa: float
    bulk_GPa_std: float
    shear_GPa: float
    shear_GPa_std: float
    variance_left: float
    ignored: NotRequired[str]


class MeasurementScores(TypedDict):
    """How near predictions come to measurements, in the property's unit."""

    rmse: float
    median_error: float
    coverage_90: float | None


class CalibrationScores(TypedDict):
    """One property's errors before calibration, and cross-validated after it."""

    column: str
    glasses: int
    before: MeasurementScores
    after: MeasurementScores


class SuspectMeasurement(TypedDict):
    """A value that is far from what the other glasses imply."""

    row: str
    property: str
    measured: float
    expected: float


class CalibrationReport(TypedDict):
    """What `calibrate` did with a table."""

    model: str | None
    rows: int
    rows_without_measurement: int
    rows_by_weight: int
    unusable: list[str]
    skipped_rows: list[str]
    unused_columns: list[str]
    ignored: dict[str, str]
    scores: dict[str, CalibrationScores]
    suspects: list[SuspectMeasurement]


class SpeciationScores(TypedDict):
    """One model's errors on held-out glasses, and on held-out systems if there are several."""

    model: str
    rmse_random_points: float
    rmse_systems_points: float | None


class SpeciationReport(TypedDict):
    """What `train_speciation` trained."""

    model: str
    method: str
    glasses: int
    systems: int
    oxides: tuple[str, ...]
    settings: dict[str, float | tuple[int, ...]]
    scores: list[SpeciationScores]
    left_out: list[str]
