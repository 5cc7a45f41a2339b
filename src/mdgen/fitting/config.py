"""What a fit is to do."""

from typing import Annotated

from pydantic import AfterValidator, Field

from mdgen.chemistry.oxides import parse_oxide
from mdgen.schema import Section, StrictModel

Formula = Annotated[str, AfterValidator(lambda text: parse_oxide(text).formula)]


class Stage(Section):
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


class Settings(StrictModel):
    """The keys of a fit's config that hold for all of its stages."""

    seed: int = Field(default=0, ge=0, lt=2**32)
    always: tuple[str, ...] = Field(
        default=(), description="Compositions from the table that every round simulates"
    )
    coordination: dict[Formula, tuple[float, float]] = Field(
        default={}, description="The range to hold an oxide's cation to. Its bond length follows"
    )


class FitConfig(Section, Settings):
    """A fit's config file. Paths in it count from the file's own folder."""

    measurements: str = Field(
        description="A table of measured glasses, or `sciglass` for the shipped training table"
    )
    potential: str = Field(description="The one to start from: a shipped name, or a file")
    protocol: str | None = Field(default=None, description="By default the potential's own")
    stages: list[Stage] = Field(min_length=1)
