"""The schema of a campaign's config file. docs/reference/campaigns.md is its reference."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from mdgen.chemistry.composition import MAX_ATOMS
from mdgen.errors import InputError
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.runs.recipe import MAX_SEED, MIN_ATOMS
from mdgen.schema import Section, read_yaml, validated
from mdgen.simulate.engine import Engine


class _Region(Section):
    min_host_mol_percent: float = Field(65, ge=0, le=100, description="Least host")

    @field_validator("min_host_mol_percent")
    @classmethod
    def _not_a_fraction(cls, least: float) -> float:
        if 0 < least < 1:
            raise ValueError(f"it is in mol%, so write {100 * least:g} for a fraction of {least:g}")
        return least


class Grid(_Region):
    """Regular grids over some systems."""

    host: str | None = Field(
        None, description="The oxide that fills up to 100 mol%; by default each system's former"
    )
    systems: list[str] = Field(min_length=1, description="Like Na2O-SiO2 or Na2O-CaO-SiO2")
    step_mol_percent: float = Field(5, gt=0, le=100, description="Spacing of each additive")
    edges: bool = Field(True, description="Include the glasses that lack some of the additives")

    @field_validator("systems", mode="before")
    @classmethod
    def _join_lists(cls, systems: list[Any]) -> list[Any]:
        """A system may also be written as a list, like ``[Na2O, SiO2]``."""
        return ["-".join(map(str, each)) if isinstance(each, list) else each for each in systems]


class RandomSet(_Region):
    """Glasses drawn uniformly, none of them in the training set."""

    host: str = Field("SiO2", description="The oxide that fills up to 100 mol%")
    oxides: int = Field(ge=2, description="Oxides in each glass, the host included")
    count: int = Field(ge=1, description="Number of glasses")
    additives: list[str] = Field([], description="Drawn from; by default all that are trained")
    min_additive_mol_percent: float = Field(2, gt=0, le=100, description="Least of each additive")
    seed: int | None = Field(None, ge=0, description="Of the draw; by default the campaign's")


class TableFile(Section):
    """A CSV, TSV or Excel file of glasses."""

    file: str = Field(description="Its path, which may also stand alone")
    basis: Literal["wt%", "mol%"] | None = Field(
        None, description="Of the amounts; needed unless the table says it"
    )
    wt: bool = Field(False, description="The same as basis: wt%")
    ignore_below_percent: float = Field(
        0, ge=0, le=100, description="Drop every component that is below this amount"
    )
    sheet: str | None = Field(None, coerce_numbers_to_str=True, description="Of an Excel file")

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, data: Any) -> Any:
        return {"file": data} if isinstance(data, str) else data

    @field_validator("basis", mode="before")
    @classmethod
    def _percent_sign_is_optional(cls, basis: Any) -> Any:
        return basis.lower().rstrip(" %") + "%" if isinstance(basis, str) else basis


class GlassSet(Section):
    """The training glasses."""

    grids: list[Grid] = Field([], description="Regular grids")
    compositions: list[Any] = Field([], description="Single glasses, like 70SiO2-20Na2O-10CaO")
    tables: list[TableFile] = Field([], description="Files with a glass in each row")
    replicas: int | None = Field(None, ge=1, description="Replaces the campaign's for this set")


class ValidationSet(GlassSet):
    """The glasses that models are scored on and never see."""

    random: list[RandomSet] = Field([], description="Seeded random sets")


class Sweep(Section):
    """Some glasses made again with every combination of these values."""

    potential: list[str] = Field([], description="Shipped potentials, or files")
    cooling_rate_K_per_ps: list[Annotated[float, Field(gt=0)]] = Field(
        [], description="The protocol is rescaled to each"
    )
    atoms: list[Annotated[int, Field(ge=MIN_ATOMS, le=MAX_ATOMS)]] = Field(
        [], description="Box sizes"
    )
    compositions: list[Any] = Field([], description="Of the campaign's glasses; by default all")
    replicas: int | None = Field(None, ge=1, description="By default as many as each glass has")

    @model_validator(mode="after")
    def _varies_something(self) -> Self:
        if not (self.potential or self.cooling_rate_K_per_ps or self.atoms):
            raise ValueError("give values of potential, cooling_rate_K_per_ps or atoms")
        return self

    @property
    def combinations(self) -> int:
        """How many variants the sweep gives. A setting without values keeps the campaign's own."""
        axes = self.potential, self.cooling_rate_K_per_ps, self.atoms
        return math.prod(len(values) or 1 for values in axes)


class Config(Section):
    """A campaign's config file."""

    train: GlassSet = Field(description="Glasses that the models learn from")
    validation: ValidationSet = Field(ValidationSet(), description="Glasses that score them")
    atoms: int = Field(2100, ge=1, le=MAX_ATOMS, description="Least number of atoms in a box")
    potential: str = Field("teter", description="A shipped potential, or a file")
    protocol: str | None = Field(
        None, description="A shipped protocol, or a file; by default the potential's own"
    )
    seed: int = Field(0, ge=0, le=MAX_SEED, description="Each run's own seed derives from it")
    replicas: int = Field(1, ge=1, description="Independent runs of each composition")
    retries: int = Field(2, ge=0, le=100, description="New attempts after a failed simulation")
    engine: Engine = Field(Engine(), description="Where the forces come from")
    elastic_method: Literal["hessian", "strain"] = Field(
        "hessian", description="How the stiffness is measured"
    )
    sweeps: list[Sweep] = Field([], description="Other potentials, cooling rates and box sizes")
    datasets: list[str] = Field([], description="Existing datasets, whose runs are not repeated")
    train_models: bool = Field(True, description="False makes the dataset and the report alone")
    models: ModelSettings = Field(ModelSettings(), description="How the models are trained")

    @model_validator(mode="before")
    @classmethod
    def _engine_keys_in_place(cls, data: Any) -> Any:
        for key in Engine.model_fields:
            if isinstance(data, dict) and key in data:
                raise ValueError(f"{key}: write it under engine, as `engine: {{{key}: ...}}`")
        return data

    @field_validator("potential", "atoms", mode="before")
    @classmethod
    def _one_value(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, list):
            raise ValueError(f"give one, and others as `sweeps: {{{info.field_name}: [...]}}`")
        return value

    def replicas_of(self, split: str) -> int:
        """Runs of each glass of ``train`` or ``validation``."""
        return getattr(self, split).replicas or self.replicas


def read_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """The settings in one file, with `overrides` laid over them key by key."""
    if not path.is_file():
        raise InputError(f"there is no config file {path}; `mdgen init DIR` starts a campaign")
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected `key: value` lines, with glasses under `train:`")
    return validated(Config, _merged(content, overrides or {}), path)


def _merged(base: Any, override: Any) -> Any:
    """`override` replaces `base`, unless both are mappings, whose keys are then merged."""
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    merged = dict(base)
    for key, value in override.items():
        merged[key] = _merged(base.get(key), value)
    return merged
