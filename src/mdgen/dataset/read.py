"""Reads a dataset's columns, structures and cooling curves, and its rows as whole records."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.dataset.container import Container
from mdgen.dataset.rows import BASE, CONDITION_TYPES, Key, Row
from mdgen.dataset.variants import Origin
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential
from mdgen.runs.analysis import Analysis
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import Attempt, Glass, RunRecord
from mdgen.simulate.box import Box
from mdgen.simulate.protocol import Protocol

#: Columns that a file may lack, with the table that they belong to and what they then hold.
_OPTIONAL = {
    "runs/variant": ("runs", BASE),
    "failures/variant": ("failures", BASE),
    "analysis/name": ("runs", ""),
    "analysis/error": ("runs", ""),
}


class DatasetFile(Container):
    """A dataset, open for reading. A good run is addressed by its row in /runs."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(path)
        self._columns: dict[str, np.ndarray] = {}
        self._groups: dict[str, dict[str, np.ndarray]] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        """A whole array, checked against its checksum and then kept in memory."""
        if name not in self._columns:
            if name in _OPTIONAL and name not in self:
                table, filler = _OPTIONAL[name]
                self._columns[name] = np.full(len(self[f"{table}/run_id"]), filler)
            else:
                self._columns[name] = self.read(name)
        return self._columns[name]

    @cached_property
    def oxides(self) -> list[str]:
        """The oxides that the columns of `formula_units` and `mol_percent` stand for."""
        return self["oxides"].tolist()

    @property
    def campaign(self) -> Any:
        """The settings that were stored with the rows, or None."""
        return json.loads(self["provenance/campaign"][0])

    def keys(self, table: str) -> list[Key]:
        """Run id and measurement of each row of ``runs`` or ``failures``."""
        run_ids, measurements = self[f"{table}/run_id"], self[f"{table}/measurement"]
        return list(zip(run_ids.tolist(), measurements.tolist(), strict=True))

    def among(self, table: str, run_ids: Iterable[str] | None) -> np.ndarray:
        """Which rows of ``runs`` or ``failures`` have one of these ids; all of them for None."""
        held = self[f"{table}/run_id"].tolist()
        if run_ids is None:
            return np.ones(len(held), dtype=bool)
        wanted = {run_ids} if isinstance(run_ids, str) else set(run_ids)
        return np.array([run_id in wanted for run_id in held], dtype=bool)

    def index(self, run_id: str) -> int:
        """The row of the first good run with this id."""
        found = np.flatnonzero(self["runs/run_id"] == run_id)
        if not len(found):
            raise InputError(f"{self.path} has no good run '{run_id}'; see its column run_id")
        return int(found[0])

    def box(self, index: int) -> Box:
        """The relaxed structure of a good run."""
        atoms = slice(*self["structures/offsets"][index : index + 2])
        whole = self.read_part("structures/fractional", atoms)
        fractional = whole / 2.0 ** (8 * whole.itemsize)
        kinds = self.read_part("structures/kinds", atoms).astype(np.int64)
        cell_A = self["structures/cell_A"][index]
        species = tuple(self["structures/species"][index].split())
        return Box(species, kinds, fractional @ cell_A, cell_A)

    def thermo(self, index: int) -> dict[str, Floats]:
        """The cooling curve of a good run, by column."""
        blocks = slice(*self["cooling/offsets"][index : index + 2])
        return {
            name: self.read_part(f"cooling/columns/{name}", blocks).astype(float)
            for name in self.names("cooling/columns")
        }

    def cooling_rates_K_per_ps(self, table: str) -> Floats:
        """The cooling rate of each row's protocol, or NaN where that never cools."""
        protocols = map(Protocol.model_validate_json, self["provenance/protocol"])
        rates = np.array([each.cooling_rate_K_per_ps for each in protocols], dtype=float)
        return rates[self[f"{table}/provenance/protocol"]]

    def conditions(self, table: str) -> dict[str, np.ndarray]:
        """The columns of `CONDITION_TYPES`. In an older file they follow from the recipes."""
        if all(f"{table}/{name}" in self for name in CONDITION_TYPES):
            return {name: self[f"{table}/{name}"] for name in CONDITION_TYPES}
        rows = range(len(self[f"{table}/run_id"]))
        found = [self.recipe(table, index).conditions for index in rows]
        return {
            name: np.array([getattr(each, name) for each in found], dtype=dtype)
            for name, dtype in CONDITION_TYPES.items()
        }

    def analysis(self, index: int) -> Analysis | None:
        """The structure results of a good run, if it has been analysed."""
        if not (name := self["analysis/name"][index].item()):
            return None
        scalars = self._numbers("analysis/scalars", index)
        return Analysis(name, scalars, self["analysis/error"][index].item())

    def recipe(self, table: str, index: int) -> Recipe:
        """How one row of ``runs`` or ``failures`` was made."""
        counts = self._cell(table, "formula_units", index)
        settings = {
            "units": dict(zip(self.oxides, counts, strict=True)),
            "method": self._cell(table, "measurement", index).partition("-")[0],
        }
        for name in ("seed", "replica", "retries"):
            settings[name] = self._cell(table, name, index)
        for name in ("potential", "protocol", "engine"):
            settings[name] = self._provenance(table, name, index)
        return Recipe.from_dict(settings)

    def row(self, table: str, index: int) -> Row:
        """Everything about one row of ``runs`` or ``failures``."""
        is_good = table == "runs"
        attempt_log = json.loads(self._cell(table, "attempt_log", index))
        record = RunRecord(
            recipe=self.recipe(table, index),
            run_id=self._cell(table, "run_id", index),
            measurement=self._cell(table, "measurement", index),
            attempts=tuple(Attempt(**attempt) for attempt in attempt_log),
            environments=tuple(json.loads(self._provenance(table, "environments", index))),
            glass=self._glass(index) if is_good else None,
        )
        return Row(
            record=record,
            nominal_composition=self._cell(table, "nominal_composition", index),
            split=self._cell(table, "split", index),
            coordinate_bits=int(self["structures/coordinate_bits"][index]) if is_good else 32,
            variant=self._cell(table, "variant", index),
            analysis=self.analysis(index) if is_good else None,
        )

    def _cell(self, table: str, column: str, index: int) -> Any:
        """One row's value in one column, in Python's own types."""
        return self[f"{table}/{column}"][index].tolist()

    def _provenance(self, table: str, name: str, index: int) -> str:
        """A row's potential, protocol, engine or environments, as JSON.

        Each distinct text is stored once, in /provenance. The row holds its position there.
        """
        position = self._cell(table, f"provenance/{name}", index)
        return self[f"provenance/{name}"][position].item()

    def _numbers(self, group: str, index: int) -> dict[str, float]:
        """A good run's values in the columns of `group`, but for those that it lacks."""
        if group not in self._groups:
            self._groups[group] = {name: self[f"{group}/{name}"] for name in self.names(group)}
        values = ((name, column.item(index)) for name, column in self._groups[group].items())
        return {name: value for name, value in values if not math.isnan(value)}

    def _glass(self, index: int) -> Glass:
        return Glass(
            properties=self._numbers("runs/properties", index),
            stiffness_GPa=self["runs/stiffness_GPa"][index],
            box=self.box(index),
            thermo=self.thermo(index),
            checks=self._numbers("runs/checks", index),
            md_seconds=float(self["runs/md_seconds"][index]),
            measure_seconds=float(self["runs/measure_seconds"][index]),
        )


def held_runs(path: str | Path) -> dict[Key, bool]:
    """Each (run id, measurement) in a dataset, and whether that run is good. Reads little."""
    with DatasetFile(path) as file:
        return dict.fromkeys(file.keys("failures"), False) | dict.fromkeys(file.keys("runs"), True)


def analysed_runs(path: str | Path, name: str) -> dict[Key, str]:
    """Each run that has been through the analysis `name`, with its error or "". Reads little."""
    with DatasetFile(path) as file:
        names, errors = file["analysis/name"].tolist(), file["analysis/error"].tolist()
        rows = zip(file.keys("runs"), names, errors, strict=True)
        return {key: error for key, made_by, error in rows if made_by == name}


def check_dataset(path: str | Path) -> None:
    """Raise an `InputError` that names the file if any of it is damaged. Reads all of it."""
    with DatasetFile(path) as file:
        file.check()


def read_origin(path: str | Path, run_ids: Iterable[str] | None = None) -> Origin:
    """What made the good runs of a dataset, or those of them that have one of `run_ids`."""
    with DatasetFile(path) as file:
        rows = file.among("runs", run_ids)
        potential_indices = file["runs/provenance/potential"][rows]
        formula_units = file["runs/formula_units"][rows].tolist()
        glasses_of_potential = defaultdict(list)
        for index, counts in zip(potential_indices, formula_units, strict=True):
            units = {oxide: n for oxide, n in zip(file.oxides, counts, strict=True) if n}
            glasses_of_potential[index].append(units)
        protocol_indices = np.unique(file["runs/provenance/protocol"][rows])
        return Origin(
            potentials=[
                (Potential.model_validate_json(file["provenance/potential"][index]), glasses)
                for index, glasses in glasses_of_potential.items()
            ],
            protocols=[
                Protocol.model_validate_json(file["provenance/protocol"][index])
                for index in protocol_indices
            ],
            measurements=np.unique(file["runs/measurement"][rows]).tolist(),
        )


def read_rows(path: str | Path, keys: Collection[Key] | None = None) -> Iterator[Row]:
    """The rows of a dataset, or those with these `keys`: good runs in order, then failures.

    The whole file is checked first, so that damage is never copied under a fresh checksum.
    """
    wanted = None if keys is None else set(keys)
    with DatasetFile(path) as file:
        file.check()
        for table in ("runs", "failures"):
            for index, key in enumerate(file.keys(table)):
                if wanted is None or key in wanted:
                    yield file.row(table, index)
