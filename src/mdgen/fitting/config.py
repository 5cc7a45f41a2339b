"""What a fit is to do."""

from typing import Annotated

from pydantic import AfterValidator, Field

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.forcefield.validity import ValidatedRange
from mdgen.schema import Section, StrictModel

#: A fit aims at the box that users get by default.
DEFAULT_ATOMS = 2100
Formula = Annotated[str, AfterValidator(lambda text: parse_oxide(text).formula)]


class FitStage(Section):
    """Some rounds that free the same ions. All other parameters are held."""

    free: list[str] = Field(
        min_length=1, description="Elements or oxides to fit. Those not in the potential are added"
    )
    rounds: int = Field(ge=1, le=200, description="Each simulates glasses and then takes a step")
    glasses: int = Field(ge=4, le=2000, description="Quenches in each round")
    atoms: int = Field(ge=100, le=20_000, description="In each box")
    jitter: float = Field(
        gt=0, le=2, description="How widely parameters vary. A step is up to four times as long"
    )
    trends: bool = Field(default=False, description="Lets parameters depend on the composition")


class FitSettings(StrictModel):
    """The keys of a fit's config that hold for all of its stages."""

    seed: int = Field(default=0, ge=0, lt=2**32)
    always: tuple[str, ...] = Field(
        default=(), description="Compositions from the table that every round simulates"
    )
    coordination: dict[Formula, tuple[float, float]] = Field(
        default={}, description="The range to hold an oxide's cation to. Its bond length follows"
    )
    score_atoms: int = Field(
        default=DEFAULT_ATOMS, ge=100, le=20_000, description="In the box of a held-out glass"
    )
    score_start: bool = Field(default=True, description="Also score the potential before the fit")


class FileDescription(Section):
    """Replaces what the fitted potential's file would say of itself."""

    citation: str = ""
    validity: str = ""
    validated: list[ValidatedRange] = Field(default=[])


class FitConfig(Section, FitSettings):
    """A fit's config file. Paths in it count from the file's own folder."""

    potential: str | None = Field(default=None, description="The start: a shipped name, or a file")
    protocol: str | None = Field(default=None, description="By default the potential's own")
    stages: list[FitStage] = Field(default=[], description="By default, `default_stages`")
    description: FileDescription = FileDescription()
