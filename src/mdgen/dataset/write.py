"""Writes rows into a dataset, in little more memory than the finished file takes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from mdgen.constants import Floats
from mdgen.dataset import variants
from mdgen.dataset.analyses import AnalysisWriter
from mdgen.dataset.container import append, create
from mdgen.dataset.rows import BASE, CONDITION_TYPES, Key, Row
from mdgen.errors import option
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import Glass

#: Types of the columns that /runs and /failures share. Text is UTF-8.
_COMMON: dict[str, type] = {
    "run_id": str,
    "measurement": str,
    "composition": str,
    "nominal_composition": str,
    "split": str,
    "variant": str,
    "forces": str,
    "attempt_log": str,
    "atoms": np.int64,
    "seed": np.int64,
    "replica": np.int64,
    "retries": np.int64,
    "attempts": np.int64,
    "steps": np.int64,
    **CONDITION_TYPES,
}
#: The columns that only one of the two tables has.
_OWN: dict[str, dict[str, type]] = {
    "runs": {"md_seconds": np.float64, "measure_seconds": np.float64},
    "failures": {"cause": str, "detail": str},
}
_SOURCES = ("potential", "protocol", "engine", "environments")
_BATCH_ATOMS = 500_000
_CURVE_BITS = 14
_CURVE_AXES = ("time_ps", "stage")


class WrittenCounts(NamedTuple):
    """How many good runs and failures a dataset got."""

    runs: int
    failures: int


def write_dataset(
    path: str | Path,
    rows: Iterable[Row],
    *,
    compact: bool = False,
    campaign: Mapping[str, Any] | None = None,
    allow_mixed: bool = False,
) -> WrittenCounts:
    """Write `rows` in their order to a new file, which then takes the place of `path`.

    Of several rows with one run id and measurement, the first good one is kept.

    Parameters
    ----------
    compact
        Keep 16 bits of each fractional coordinate in place of 32, and 14 bits of the range of
        each column of a cooling curve. Properties and stiffness stay exact.
    campaign
        Settings to keep with the data, as plain JSON data.
    allow_mixed
        Accept rows of a sweep, or of different potentials, protocols or methods. They are
        labelled apart.
    """
    good: dict[Key, dict[str, Any]] = {}
    failed: dict[Key, dict[str, Any]] = {}
    sources = _Sources()
    with create(Path(path)) as file:
        # Structures and curves are written as the rows come. The small tables wait until the end.
        bulk, analyses = _Bulk(file, compact), AnalysisWriter()
        for row in rows:
            if row.key in good:
                continue
            entry = _entry(row) | sources.indices(row)
            if row.record.glass is None:
                failed.setdefault(row.key, entry)
                continue
            good[row.key] = entry
            failed.pop(row.key, None)
            bulk.add(row.record.glass, row.coordinate_bits)
            analyses.add(row.analysis)
        bulk.close()
        analyses.write(file)

        runs, failures = list(good.values()), list(failed.values())
        # Of two potentials with one name, the campaign's own keeps it and a sweep's is numbered.
        sources.label(sorted(runs + failures, key=lambda entry: entry["variant"] != BASE))
        if not allow_mixed:
            _refuse_mixed(runs, path)
        oxides = sorted({oxide for entry in runs + failures for oxide in entry["units"]})
        append(file, "oxides", np.array(oxides, dtype=str))
        _write_table(file, "runs", runs, oxides)
        _write_table(file, "failures", failures, oxides)
        for name, texts in sources.texts.items():
            append(file, f"provenance/{name}", np.array(list(texts), dtype=str))
        append(file, "provenance/campaign", [json.dumps(campaign)])
    return WrittenCounts(len(runs), len(failures))


def refuse_unpoolable(rows: Iterable[Row], path: str | Path) -> None:
    """Raise the `InputError` with which `write_dataset` would refuse mixed rows; write nothing."""
    sources = _Sources()
    runs = [_entry(row) | sources.indices(row) for row in rows if row.record.ok]
    sources.label(runs)
    _refuse_mixed(runs, path)


def _refuse_mixed(runs: list[dict[str, Any]], path: str | Path) -> None:
    labels = {name: [entry[name] for entry in runs] for name in variants.SEPARATING}
    remedy = (
        f"keep them in separate files, or add {option('allow_mixed', True)} to label them apart"
    )
    variants.refuse_mixed(labels, path, remedy)


def _entry(row: Row) -> dict[str, Any]:
    """A row's values by column, without its structure and its cooling curve."""
    record, recipe, glass = row.record, row.record.recipe, row.record.glass
    entry = {
        "run_id": record.run_id,
        "measurement": record.measurement,
        "composition": recipe.composition.label,
        "nominal_composition": str(row.nominal_composition),
        "split": row.split,
        "variant": row.variant,
        "forces": recipe.engine.forces,
        "attempt_log": json.dumps([attempt._asdict() for attempt in record.attempts]),
        "attempts": len(record.attempts),
        "steps": recipe.steps,
        "units": recipe.units,
        "atoms": recipe.atoms,
        "seed": recipe.seed,
        "replica": recipe.replica,
        "retries": recipe.retries,
        **recipe.conditions._asdict(),
    }
    if glass is None:
        return entry | {"cause": record.attempts[-1].cause, "detail": record.attempts[-1].detail}
    own = ("properties", "checks", "stiffness_GPa", *_OWN["runs"])
    return entry | {name: getattr(glass, name) for name in own}


def _write_table(
    file: h5py.File, group: str, entries: list[dict[str, Any]], oxides: list[str]
) -> None:
    """Write the table ``runs`` or ``failures``, with one array for each column."""
    types: dict[str, Any] = _COMMON | _OWN[group] | dict.fromkeys(variants.VARIANTS, str)
    types |= {f"provenance/{name}": np.int32 for name in _SOURCES}
    for name, dtype in types.items():
        append(file, f"{group}/{name}", np.array([entry[name] for entry in entries], dtype=dtype))
    counts = [[entry["units"].get(oxide, 0) for oxide in oxides] for entry in entries]
    units = np.array(counts, dtype=np.int64).reshape(len(entries), len(oxides))
    append(file, f"{group}/formula_units", units)
    append(file, f"{group}/mol_percent", 100 * units / units.sum(axis=1, keepdims=True))
    if group == "runs":
        stiffness = np.reshape([entry["stiffness_GPa"] for entry in entries], (-1, 6, 6))
        append(file, "runs/stiffness_GPa", stiffness)
        for kind in ("properties", "checks"):
            # Rows of different releases may differ in their names, and get NaN for the others.
            names = dict.fromkeys(name for entry in entries for name in entry[kind])
            for name in names:
                values = [entry[kind].get(name, np.nan) for entry in entries]
                append(file, f"runs/{kind}/{name}", values)


class _Sources:
    """The distinct potentials, protocols, engines and environments, each stored once."""

    def __init__(self) -> None:
        self.texts: dict[str, dict[str, int]] = {name: {} for name in _SOURCES}
        self._first_user: dict[tuple[str, int], Recipe] = {}

    def indices(self, row: Row) -> dict[str, int]:
        """Where this row's sources stand in /provenance."""
        texts = row.record.recipe.to_dict() | {"environments": json.dumps(row.record.environments)}
        indices = {}
        for name, known in self.texts.items():
            index = known.setdefault(texts[name], len(known))
            indices[f"provenance/{name}"] = index
            self._first_user.setdefault((name, index), row.record.recipe)
        return indices

    def label(self, entries: list[dict[str, Any]]) -> None:
        """Label each entry's potential, protocol and method. Equal labels may be pooled."""
        glasses_of_potential = defaultdict(list)
        for entry in entries:
            glasses_of_potential[entry["provenance/potential"]].append(entry["units"])
        potentials = [
            (self._first_user["potential", index].potential, glasses)
            for index, glasses in glasses_of_potential.items()
        ]
        labels = variants.potential_labels(potentials)
        label_of_potential = dict(zip(glasses_of_potential, labels, strict=True))

        indices = list(dict.fromkeys(entry["provenance/protocol"] for entry in entries))
        protocols = [self._first_user["protocol", index].protocol for index in indices]
        label_of_protocol = dict(zip(indices, variants.protocol_labels(protocols), strict=True))

        measurements = list(dict.fromkeys(entry["measurement"] for entry in entries))
        label_of_method = dict(zip(measurements, variants.method_labels(measurements), strict=True))

        for entry in entries:
            entry["potential"] = label_of_potential[entry["provenance/potential"]]
            entry["protocol"] = label_of_protocol[entry["provenance/protocol"]]
            entry["method"] = label_of_method[entry["measurement"]]


class _Bulk:
    """Structures and cooling curves, end to end in a few long arrays, written in batches."""

    def __init__(self, file: h5py.File, compact: bool) -> None:
        self._file = file
        self._bits = 16 if compact else 32
        self._batch: list[Glass] = []
        self._batch_atoms = 0
        self._atom_offsets, self._block_offsets = [0], [0]
        self._species: list[str] = []
        self._cells_A: list[Floats] = []
        self._row_bits: list[int] = []

    def add(self, glass: Glass, coordinate_bits: int) -> None:
        self._batch.append(glass)
        self._batch_atoms += len(glass.box)
        self._atom_offsets.append(self._atom_offsets[-1] + len(glass.box))
        self._block_offsets.append(self._block_offsets[-1] + len(glass.thermo["time_ps"]))
        self._species.append(" ".join(glass.box.species))
        self._cells_A.append(glass.box.cell_A)
        self._row_bits.append(min(coordinate_bits, self._bits))
        if self._batch_atoms >= _BATCH_ATOMS:
            self._flush()

    def close(self) -> None:
        if self._batch:
            self._flush()
        append(self._file, "structures/offsets", self._atom_offsets)
        append(self._file, "structures/species", np.array(self._species, dtype=str))
        append(self._file, "structures/cell_A", np.reshape(self._cells_A, (-1, 3, 3)))
        append(self._file, "structures/coordinate_bits", np.array(self._row_bits, dtype=np.uint8))
        append(self._file, "cooling/offsets", self._block_offsets)

    def _flush(self) -> None:
        """Write the glasses that are waiting."""
        batch = self._batch
        self._batch, self._batch_atoms = [], 0
        # A fractional coordinate is stored as a whole number of steps along its edge.
        levels = 2**self._bits
        fractional = np.concatenate([glass.box.fractional for glass in batch])
        whole = (np.rint(fractional * levels) % levels).astype(f"uint{self._bits}")
        append(self._file, "structures/fractional", whole)
        kinds = np.concatenate([glass.box.kinds for glass in batch])
        append(self._file, "structures/kinds", kinds.astype(np.uint8))
        names = [name for glass in batch for name in glass.thermo]
        for name in dict.fromkeys([*names, *self._file.get("cooling/columns", ())]):
            column = np.concatenate([self._curve(glass, name) for glass in batch])
            start = self._block_offsets[-1] - len(column)
            append(self._file, f"cooling/columns/{name}", column.astype(np.float32), start)

    def _curve(self, glass: Glass, name: str) -> Floats:
        """One column of a glass's cooling curve, rounded if the file is compact."""
        if name not in glass.thermo:  # rows of another release may lack it
            return np.full(len(glass.thermo["time_ps"]), np.nan)
        values = np.asarray(glass.thermo[name], dtype=float)
        varies = len(values) > 0 and np.ptp(values) > 0
        if self._bits == 32 or name in _CURVE_AXES or not varies:
            return values
        # A step that is a power of two leaves zeros in the low bits, which then compress away.
        step = 2.0 ** (np.ceil(np.log2(np.ptp(values))) - _CURVE_BITS)
        return np.rint(values / step) * step
