"""One glass from its composition to its density and moduli."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mdgen.chemistry.composition import Composition, formula_units, parse_composition
from mdgen.errors import InputError, SimulationError
from mdgen.files import user_path
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.runs.execute import Progress, execute
from mdgen.runs.output import claimed, write_results
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import RunRecord
from mdgen.schema import validated
from mdgen.simulate.engine import Engine
from mdgen.simulate.protocol import Protocol, load_protocol

if TYPE_CHECKING:
    from ase import Atoms

MAX_REPLICAS = 1000


class QuenchResult(Mapping[str, Any]):
    """What ``mdgen quench --json`` prints, as a mapping, with the runs behind it.

    Attributes
    ----------
    records
        One for each replica. ``records[0].glass.thermo`` is the first cooling curve.
    """

    def __init__(self, nominal: Composition, records: Sequence[RunRecord]) -> None:
        self.records = tuple(records)
        self._summary = _summary(nominal, self.records)

    @property
    def structures(self) -> list[Atoms]:
        """The relaxed structure of each replica."""
        return [record.to_atoms() for record in self.records]

    def __getitem__(self, key: str) -> Any:
        return self._summary[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._summary)

    def __len__(self) -> int:
        return len(self._summary)

    def __repr__(self) -> str:
        return f"QuenchResult({self._summary})"


def quench(
    composition: str | Mapping[str, float],
    *,
    wt: bool = False,
    atoms: int = 2100,
    protocol: str | Path | Protocol = "standard",
    potential: str | Path | Potential = "teter",
    seed: int = 0,
    replicas: int = 1,
    method: str = "hessian",
    forces: str = "kernel",
    kspace: str = "pppm",
    threads: int = 1,
    ranks: int = 1,
    lammps_args: str | Sequence[str] = (),
    out: str | Path | None = None,
    on_progress: Callable[[int, Progress], None] | None = None,
) -> QuenchResult:
    """Melt, quench, relax and measure a glass.

    Parameters
    ----------
    composition
        Like ``"70SiO2-20Na2O-10CaO"``, or a mapping. Mol%, or wt% if `wt`.
    atoms
        The box holds at least this many, in whole formula units.
    protocol, potential
        A shipped name, a file, or a loaded object.
    replicas
        Independent glasses. Values are their means, and each ``_std`` is their sample standard
        deviation, or None for one glass. ``steps`` and the seconds are sums over them.
    method
        ``hessian`` or ``strain``.
    forces, kspace, threads, ranks, lammps_args
        See `mdgen.simulate.engine.Engine`.
    out
        A folder for checkpoints and results; the same call resumes there. With None, nothing is
        written.
    on_progress
        Called with the replica's number and its `Progress`.

    Raises
    ------
    InputError
        Before any simulation, for settings that cannot be used.
    SimulationError
        If a replica fails at each of its three attempts.
    """
    nominal = parse_composition(composition, wt)
    potential = potential if isinstance(potential, Potential) else load_potential(potential)
    protocol = protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
    potential.species_counts(nominal)  # names an oxide that it lacks
    if not 1 <= replicas <= MAX_REPLICAS:
        raise InputError(f"replicas must be from 1 to {MAX_REPLICAS}, not {replicas}")
    settings = {"forces": forces, "kspace": kspace, "threads": threads, "ranks": ranks}
    engine = validated(Engine, settings | {"lammps_args": lammps_args}, "options")
    first = Recipe(formula_units(nominal, atoms), potential, protocol, seed, 0, engine, method)
    records: list[RunRecord] = []

    def report(progress: Progress) -> None:
        if on_progress:
            on_progress(len(records), progress)

    waiting = Progress("waiting", 0, protocol.steps, 0)
    folder = None if out is None else user_path(out)
    with claimed(folder, first, lambda: report(waiting)) if folder else nullcontext() as runs:
        for replica in range(replicas):
            recipe = replace(first, replica=replica)
            record = execute(recipe, runs / recipe.name if runs else None, report)
            if not record.ok:
                last = record.attempts[-1]
                tried = f"{record.run_id} failed at each of {len(record.attempts)} attempts"
                raise SimulationError(str(last.cause), f"{last.detail} ({tried})")
            records.append(record)
        result = QuenchResult(nominal, records)
        if folder:
            write_results(folder, result, records)
    return result


def _summary(nominal: Composition, records: Sequence[RunRecord]) -> dict[str, Any]:
    recipe = records[0].recipe
    glasses = [record.glass for record in records if record.glass]
    summary: dict[str, Any] = {
        "composition": recipe.composition.label,
        "nominal_composition": nominal.label,
        "mol_percent": {oxide: round(100 * x, 10) for oxide, x in recipe.composition.items()},
        "atoms": recipe.atoms,
        "potential": recipe.potential.name,
        "protocol": recipe.protocol.name,
        "forces": recipe.engine.forces,
        "method": recipe.method,
        "seed": recipe.seed,
        "replicas": len(records),
    }
    measured = [{**glass.properties, "stiffness_GPa": glass.stiffness_GPa} for glass in glasses]
    for name in measured[0]:
        values = np.array([each[name] for each in measured])
        summary[name] = values.mean(axis=0).tolist()
        summary[f"{name}_std"] = values.std(axis=0, ddof=1).tolist() if len(values) > 1 else None
    return summary | {
        "steps": recipe.steps * len(records),
        "md_seconds": sum(glass.md_seconds for glass in glasses),
        "measure_seconds": sum(glass.measure_seconds for glass in glasses),
        "runs": [
            {
                "run_id": record.run_id,
                **glass.properties,
                "checks": dict(glass.checks),
                "attempts": [attempt._asdict() for attempt in record.attempts],
                "environments": list(record.environments),
            }
            for record, glass in zip(records, glasses, strict=True)
        ],
    }
