"""What `quench`, `elastic` and `structure` return."""

from typing import Literal, TypedDict

from mdgen.constants import Floats


class Moduli(TypedDict):
    """The density and moduli of a relaxed structure. Averages are Voigt's unless named."""

    density_g_cm3: float
    bulk_GPa: float
    shear_GPa: float
    young_GPa: float
    poisson: float
    bulk_reuss_GPa: float
    shear_reuss_GPa: float
    bulk_hill_GPa: float
    shear_hill_GPa: float


class ElasticResult(Moduli):
    """One structure. It has no replicas, so every ``_std`` is None."""

    composition: str
    atoms: int
    potential: str
    method: str
    in_validated_range: bool
    notes: list[str]
    measured_at_K: float
    measured_at_GPa: float
    initial_density_g_cm3: float
    stiffness_GPa: list[list[float]]
    cell_A: list[list[float]]
    checks: dict[str, float]
    density_g_cm3_std: None
    bulk_GPa_std: None
    shear_GPa_std: None
    young_GPa_std: None
    poisson_std: None
    bulk_reuss_GPa_std: None
    shear_reuss_GPa_std: None
    bulk_hill_GPa_std: None
    shear_hill_GPa_std: None
    stiffness_GPa_std: None


class QuenchAttempt(TypedDict):
    """One try at a glass, and why it failed if it did."""

    md_seed: int
    cause: str | None
    detail: str | None


class QuenchedReplica(Moduli):
    """One of the ``runs`` of a quench."""

    run_id: str
    checks: dict[str, float]
    attempts: list[QuenchAttempt]
    environments: list[dict[str, str]]


# The keys of a `QuenchResult`, by the type of their values. It is a mapping with attributes of its
# own, which a TypedDict cannot be.
type QuenchText = Literal[
    "composition", "nominal_composition", "ignored", "potential", "protocol", "forces", "method"
]
type QuenchCount = Literal["atoms", "seed", "replicas", "steps"]
type QuenchFlag = Literal["in_validated_range", "protocol_differs_from_fit"]
type QuenchNumber = Literal[
    "density_g_cm3", "bulk_GPa", "shear_GPa", "young_GPa", "poisson",
    "bulk_reuss_GPa", "shear_reuss_GPa", "bulk_hill_GPa", "shear_hill_GPa",
    "protocol_end_K", "measured_at_K", "measured_at_GPa", "md_seconds", "measure_seconds",
]  # fmt: skip
type QuenchNumberOrNone = Literal[
    "density_g_cm3_std", "bulk_GPa_std", "shear_GPa_std", "young_GPa_std", "poisson_std",
    "bulk_reuss_GPa_std", "shear_reuss_GPa_std", "bulk_hill_GPa_std", "shear_hill_GPa_std",
    "protocol_end_GPa",
]  # fmt: skip


class StructureResult(TypedDict):
    """The attributes of `mdgen.measure.structure.record.Structure`, and ``vacuum``."""

    atoms: int
    frames: int
    elements: dict[str, int]
    density_g_cm3: float
    ligand: str
    formers: list[str]
    cutoff_A: dict[str, float]
    coordination: dict[str, float]
    coordination_fractions: dict[str, dict[int, float]]
    bond_length_A: dict[str, float]
    bond_spread_A: dict[str, float]
    angle_deg: dict[str, float]
    angle_spread_deg: dict[str, float]
    oxygen: dict[str, float]
    qn: dict[str, list[float]]
    n4: float | None
    rings_per_former: dict[int, float]
    ring_size_mean: float | None
    vacuum: str | None
    curves: dict[str, dict[str, Floats]]
