"""What a run leaves: a measured glass or the causes of its failure, and how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mdgen.constants import Floats
from mdgen.runs.folder import failure_file, result_file
from mdgen.runs.recipe import Recipe
from mdgen.simulate.box import Box
from mdgen.simulate.checkpoint import read_archive, write_archive

if TYPE_CHECKING:
    from ase import Atoms


class Attempt(NamedTuple):
    """One try at a glass. `cause` and `detail` are a `SimulationError`'s, or None if it worked."""

    md_seed: int
    cause: str | None = None
    detail: str | None = None


@dataclass(frozen=True, eq=False)
class Glass:
    """A quenched glass, measured at 0 K.

    Attributes
    ----------
    properties
        Density and moduli, keyed with their units. Where the protocol averages several
        configurations, these come from their mean density and mean stiffness.
    stiffness_GPa
        (6, 6) in Voigt order.
    box
        The (last) configuration, relaxed.
    thermo
        The cooling curve: block means, by column.
    checks
        Force errors of the MD, and residuals of the relaxation of `box`.
    """

    properties: Mapping[str, float]
    stiffness_GPa: Floats
    box: Box
    thermo: Mapping[str, Floats]
    checks: Mapping[str, float]
    md_seconds: float
    measure_seconds: float


@dataclass(frozen=True, eq=False)
class RunRecord:
    """The outcome of a recipe.

    Attributes
    ----------
    run_id, measurement
        The recipe's `name` and `measurement` when it ran; a later release may measure otherwise.
    environments
        The CPU kind and versions; more than one if the run was resumed elsewhere.
    glass
        None if every attempt failed.
    """

    recipe: Recipe
    run_id: str
    measurement: str
    attempts: tuple[Attempt, ...]
    environments: tuple[Mapping[str, str], ...]
    glass: Glass | None

    @property
    def ok(self) -> bool:
        """Whether it gave a glass."""
        return self.glass is not None

    def to_atoms(self) -> Atoms:
        """The relaxed structure for ASE, with its partial charges, run id and properties."""
        if self.glass is None:
            raise ValueError(f"run {self.run_id} failed and has no structure")
        atoms = self.glass.box.to_atoms(self.recipe.force_field.charges_e)
        labels = {"run_id": self.run_id, "composition": self.recipe.composition.label}
        atoms.info = {**labels, "replica": self.recipe.replica, **self.glass.properties}
        atoms.info["in_validated_range"] = self.recipe.conditions.in_validated_range
        return atoms


_GLASS_NOTES = ("properties", "checks", "md_seconds", "measure_seconds")


def write_record(record: RunRecord, folder: Path) -> None:
    """Store `record` in its run's folder."""
    notes: dict[str, Any] = {
        "run_id": record.run_id,
        "measurement": record.measurement,
        "recipe": record.recipe.to_dict(),
        "attempts": record.attempts,
        "environments": record.environments,
    }
    glass = record.glass
    if glass is None:
        write_archive(failure_file(folder, record.measurement), notes, {})
        return
    notes |= {name: getattr(glass, name) for name in _GLASS_NOTES}
    notes |= {"species": glass.box.species, "thermo_columns": list(glass.thermo)}
    arrays = {
        "stiffness_GPa": glass.stiffness_GPa,
        "kinds": glass.box.kinds,
        "positions_A": glass.box.positions_A,
        "cell_A": glass.box.cell_A,
        "thermo": list(glass.thermo.values()),
    }
    write_archive(result_file(folder, record.measurement), notes, arrays)
    failure_file(folder, record.measurement).unlink(missing_ok=True)


def read_record(recipe: Recipe, folder: Path) -> RunRecord | None:
    """The record of `recipe` in its own `folder`, or None if `execute` has work left there.

    Work is left if the record is absent or damaged. It also is if the record is a failure and the
    recipe allows more retries.
    """
    stored = read_archive(result_file(folder, recipe.measurement))
    stored = stored or read_archive(failure_file(folder, recipe.measurement))
    if stored is None:
        return None
    notes, arrays = stored
    if notes["run_id"] != recipe.name:
        return None
    attempts = tuple(Attempt(*attempt) for attempt in notes["attempts"])
    glass = None
    if arrays:
        glass = Glass(
            stiffness_GPa=arrays["stiffness_GPa"],
            box=Box(
                tuple(notes["species"]), arrays["kinds"], arrays["positions_A"], arrays["cell_A"]
            ),
            thermo=dict(zip(notes["thermo_columns"], arrays["thermo"], strict=True)),
            **{name: notes[name] for name in _GLASS_NOTES},
        )
    elif len(attempts) <= recipe.retries:
        return None
    environments = tuple(notes["environments"])
    made_by = Recipe.from_dict(notes["recipe"])
    return RunRecord(made_by, recipe.name, recipe.measurement, attempts, environments, glass)
