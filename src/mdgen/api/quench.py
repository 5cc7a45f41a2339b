"""One glass from its composition to its density and moduli."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from mdgen.chemistry.composition import Composition, formula_units, parse_composition
from mdgen.errors import InputError, SimulationError, option
from mdgen.files import user_path
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.results.glasses import (
    QuenchCount,
    QuenchedReplica,
    QuenchFlag,
    QuenchNumber,
    QuenchNumberOrNone,
    QuenchText,
)
from mdgen.runs.conditions import (
    check_melts,
    own_protocol,
    protocol_notes,
    range_notes,
)
from mdgen.runs.execute import Progress, execute
from mdgen.runs.out_folder import claimed, write_results
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import RunRecord
from mdgen.runs.traces import has_traces, without_traces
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

    def __init__(self, summary: Mapping[str, Any], records: Sequence[RunRecord]) -> None:
        self.records = tuple(records)
        self._summary = dict(summary)

    @property
    def structures(self) -> list[Atoms]:
        """The relaxed structure of each replica."""
        return [record.to_atoms() for record in self.records]

    @overload
    def __getitem__(self, key: QuenchText) -> str: ...
    @overload
    def __getitem__(self, key: QuenchCount) -> int: ...
    @overload
    def __getitem__(self, key: QuenchFlag) -> bool: ...
    @overload
    def __getitem__(self, key: QuenchNumber) -> float: ...
    @overload
    def __getitem__(self, key: QuenchNumberOrNone) -> float | None: ...
    @overload
    def __getitem__(self, key: Literal["mol_percent"]) -> dict[str, float]: ...
    @overload
    def __getitem__(self, key: Literal["notes"]) -> list[str]: ...
    @overload
    def __getitem__(self, key: Literal["stiffness_GPa"]) -> list[list[float]]: ...
    @overload
    def __getitem__(self, key: Literal["stiffness_GPa_std"]) -> list[list[float]] | None: ...
    @overload
    def __getitem__(self, key: Literal["runs"]) -> list[QuenchedReplica]: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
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
    ignore_below: float = 0,
    atoms: int = 2100,
    protocol: str | Path | Protocol | None = None,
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
    ignore_below
        Leave out every component that is under this percentage, and list it in ``ignored``.
    atoms
        The box holds at least this many, in whole formula units.
    protocol, potential
        A shipped name, a file, or a loaded object. The protocol is by default the one that the
        potential names.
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
    potential = potential if isinstance(potential, Potential) else load_potential(potential)
    if protocol is None:
        protocol = own_protocol(potential)
    elif not isinstance(protocol, Protocol):
        protocol = load_protocol(protocol)
    nominal, ignored = _read_composition(composition, wt, ignore_below, potential)
    units = _units_in_box(nominal, atoms, potential)
    check_melts(protocol, units)
    if not 1 <= replicas <= MAX_REPLICAS:
        raise InputError(f"replicas must be from 1 to {MAX_REPLICAS}, not {replicas}")
    settings = {"forces": forces, "kspace": kspace, "threads": threads, "ranks": ranks}
    engine = validated(Engine, settings | {"lammps_args": lammps_args}, "options")
    first = Recipe(units, potential, protocol, seed, 0, engine, method)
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
            _check_gave_a_glass(record)
            records.append(record)
        result = QuenchResult(_summary(nominal, ignored, first, records), records)
        if folder:
            write_results(folder, result, records)
    return result


def _read_composition(
    written: str | Mapping[str, float], wt: bool, ignore_below: float, potential: Potential
) -> tuple[Composition, str]:
    """The composition without its traces, and a list of those, like ``0.2% SO3, 0.1% F``."""
    if not ignore_below:
        return parse_composition(written, wt), ""
    from mdgen.spreadsheets.read_compositions import read_compositions

    known = list(potential.species_of_oxide)
    table = read_compositions([written], wt=wt, known=known, ignore_below=ignore_below)
    table = without_traces(table, ignore_below)
    return table.compositions()[0], table.ignored[0]


def _units_in_box(nominal: Composition, atoms: int, potential: Potential) -> dict[str, int]:
    try:
        potential.species_counts(nominal)  # names an oxide that it lacks
        return formula_units(nominal, atoms)
    except InputError as error:
        if has_traces(nominal):
            raise InputError(f"{error}. {option('ignore_below', 0.5)} leaves out traces") from None
        raise


def _check_gave_a_glass(record: RunRecord) -> None:
    if record.glass is None:
        last = record.attempts[-1]
        tried = f"{record.run_id} failed at each of {len(record.attempts)} attempts"
        raise SimulationError(str(last.cause), f"{last.detail} ({tried})")
    if "bragg_peak" not in record.glass.checks:  # it was stored before runs had this check
        from mdgen.measure.crystallinity import check_is_glass

        check_is_glass(record.glass.box)


def _summary(
    nominal: Composition, ignored: str, recipe: Recipe, records: Sequence[RunRecord]
) -> dict[str, Any]:
    glasses = [record.glass for record in records if record.glass]
    summary: dict[str, Any] = {
        "composition": recipe.composition.label,
        "nominal_composition": nominal.label,
        "ignored": ignored,
        "mol_percent": {oxide: round(100 * x, 10) for oxide, x in recipe.composition.items()},
        "atoms": recipe.atoms,
        "potential": recipe.potential.name,
        "protocol": recipe.protocol.name,
        "forces": recipe.engine.forces,
        "method": recipe.method,
        "seed": recipe.seed,
        "replicas": len(records),
        **recipe.conditions._asdict(),
        "measured_at_K": 0.0,
        "measured_at_GPa": 0.0,
        "notes": [
            *range_notes(recipe.potential, recipe.units),
            *protocol_notes(recipe.potential, recipe.protocol, recipe.units),
        ],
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
