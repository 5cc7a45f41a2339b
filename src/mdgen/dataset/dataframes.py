"""A dataset as pandas tables and ASE structures."""

from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mdgen.chemistry.composition import system_name
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import Floats
from mdgen.dataset.read import DatasetFile
from mdgen.dataset.rows import CONDITION_TYPES
from mdgen.dataset.variants import SEPARATING, listed, refuse_mixed
from mdgen.errors import InputError
from mdgen.measure.structure.analysis import measure_structure
from mdgen.properties import MECHANICAL

if TYPE_CHECKING:
    from ase import Atoms

#: What is measured on every run: the usual properties, and the other averages of the moduli.
_MEASURED = (*MECHANICAL, "bulk_reuss_GPa", "shear_reuss_GPa", "bulk_hill_GPa", "shear_hill_GPa")
#: The stiffness's upper triangle, by column: c11_GPa, c12_GPa, ... in Voigt order.
STIFFNESS = {f"c{i + 1}{j + 1}_GPa": (i, j) for i in range(6) for j in range(i, 6)}
_LABELS = ("run_id", "composition", "nominal_composition", "split", "replica")
_SETTINGS = ("forces", "atoms", "seed", "attempts", "steps")
#: The last column before the structure results.
_ERROR = "structure_error"


def load_dataset(
    path: str | Path,
    *,
    run_ids: Iterable[str] | None = None,
    variant: str | None = None,
    potential: str | None = None,
    protocol: str | None = None,
    method: str | None = None,
    allow_mixed: bool = False,
) -> pd.DataFrame:
    """The good runs of a dataset, one a row. Failures are in `load_failures`.

    Parameters
    ----------
    run_ids
        Keep only these runs. An id that is no good run of the file gives no row.
    variant, potential, protocol, method
        Keep only the rows with this label. Needed if the file holds several. The variant
        ``base`` is a campaign's own setting, without the runs of its sweeps.
    allow_mixed
        Return rows that differ in those four all the same.

    Returns
    -------
    pandas.DataFrame
        Labels, a column per oxide in mol% as built, properties, settings, stiffness, checks
        and any structure results. Column names carry their units.

    Raises
    ------
    InputError
        If the file is foreign, damaged or too new, or if its rows must not be pooled.
    """
    with DatasetFile(path) as file:
        columns = _labels_and_oxides(file, "runs")
        # The usual properties are columns even where there are no rows.
        columns |= dict.fromkeys(_MEASURED, float("nan"))
        columns |= _group(file, "runs/properties")
        columns |= _settings(file, "runs")
        columns |= {name: file[f"runs/{name}"] for name in ("md_seconds", "measure_seconds")}
        stiffness_GPa = file["runs/stiffness_GPa"]
        columns |= {name: stiffness_GPa[:, i, j] for name, (i, j) in STIFFNESS.items()}
        columns |= _group(file, "runs/checks")
        columns |= {"analysis": file["analysis/name"], _ERROR: file["analysis/error"]}
        columns |= _group(file, "analysis/scalars")
        frame = pd.DataFrame(columns)[file.among("runs", run_ids)]
    for column, label in zip(SEPARATING, (variant, potential, protocol, method), strict=True):
        if label is not None:
            if not (frame[column] == label).any():
                held = listed(list(frame[column].unique()) or ["no rows"])
                raise InputError(f"{path} has no run with {column} '{label}'; it has {held}")
            frame = frame[frame[column] == label]
    if not allow_mixed:
        refuse_mixed_rows(frame, path)
    unused = [oxide for oxide in oxide_columns(frame) if not frame[oxide].any()]
    unused += [name for name in structure_columns(frame) if frame[name].isna().all()]
    return frame.drop(columns=unused).reset_index(drop=True)


def refuse_mixed_rows(frame: pd.DataFrame, source: object) -> None:
    """Raise an `InputError` if the rows of a `load_dataset` table must not be pooled."""
    refuse_mixed({name: frame[name] for name in SEPARATING}, source)
    if len(analyses := sorted(set(frame["analysis"]) - {""})) > 1:
        raise InputError(
            f"{source}: its structure results come from {' and '.join(analyses)}, which cannot "
            f"be pooled; `mdgen dataset analyse` brings them up to date"
        )


def load_failures(path: str | Path, *, run_ids: Iterable[str] | None = None) -> pd.DataFrame:
    """The runs that failed at every attempt, with the `cause` and `detail` of the last one."""
    with DatasetFile(path) as file:
        columns = _labels_and_oxides(file, "failures")
        columns |= {name: file[f"failures/{name}"] for name in ("cause", "detail")}
        columns |= _settings(file, "failures")
        return pd.DataFrame(columns)[file.among("failures", run_ids)].reset_index(drop=True)


def load_structure(path: str | Path, run_id: str) -> Atoms:
    """The relaxed structure of one run, with its partial charges."""
    with DatasetFile(path) as file:
        index = file.index(run_id)
        return file.box(index).to_atoms(file.recipe("runs", index).force_field.charges_e)


def load_cooling_curve(path: str | Path, run_id: str) -> pd.DataFrame:
    """One run's block means of temperature, pressure, volume and energy, from the melt on."""
    with DatasetFile(path) as file:
        return pd.DataFrame(file.thermo(file.index(run_id))).astype({"stage": int})


def load_structure_curves(path: str | Path, run_id: str) -> dict[str, pd.DataFrame]:
    """One run's tables ``gr``, ``sq`` and ``angles``, each with its axis as the first column.

    They are computed from the stored structure, which is smaller than they are.
    """
    with DatasetFile(path) as file:
        curves = measure_structure(file.box(file.index(run_id))).curves
    return {name: pd.DataFrame(table) for name, table in curves.items()}


def structure_columns(frame: pd.DataFrame) -> list[str]:
    """The structure results in a table from `load_dataset` or `replica_means`.

    They are its numeric columns after ``structure_error``.
    """
    if _ERROR not in frame:
        return []
    return list(frame.loc[:, _ERROR:].select_dtypes("number"))


def oxide_columns(frame: pd.DataFrame) -> list[str]:
    """The columns of `frame` that are named by an oxide's formula, and so hold mol%."""
    return [column for column in frame.columns if _is_formula(column)]


def systems(oxides: Sequence[str], amounts: Floats) -> pd.Series:
    """The chemical system of each row of `amounts`, which has the shape (glasses, oxides)."""
    return pd.Series([system_name(compress(oxides, row)) for row in amounts > 0], dtype=str)


def replica_means(frame: pd.DataFrame) -> pd.DataFrame:
    """One row per glass of `load_dataset` or `load_reference`: the mean over its independent runs.

    Runs are replicas if they share composition, box size, split, variant, potential, protocol and
    method. `replicas` counts them. ``<property>_std`` is their sample standard deviation; the
    standard error of the mean is that over the square root of `replicas`. With one value it is
    NaN, or the error of that run's own fit where there is one, as for the glass transition.
    """
    if "composition" not in frame:
        raise InputError("replicas are found by the column 'composition', which this table lacks")
    labels = ["composition", "split", "system", *oxide_columns(frame)]
    settings = [*SEPARATING, "cooling_rate_K_per_ps", "atoms"]
    # A table of one setting, as `load_reference` gives, needs no columns that say which.
    same = [name for name in (*labels, *settings) if name in frame]
    groups = frame.groupby(same, sort=False, dropna=False)
    columns = {}
    if "nominal_composition" in frame:
        columns["nominal_composition"] = groups["nominal_composition"].first()
    columns["replicas"] = groups.size()
    columns |= {name: groups[name].first() for name in CONDITION_TYPES if name in frame}

    def add_means(names: Iterable[str]) -> None:
        for name in (name for name in names if name in frame and not name.endswith("_std")):
            columns[name], spread = groups[name].mean(), groups[name].std()
            own = f"{name}_std"
            columns[own] = spread.fillna(groups[own].first()) if own in frame else spread

    add_means([*_MEASURED, *STIFFNESS])
    if _ERROR in frame:
        columns[_ERROR] = groups[_ERROR].max()
        add_means(structure_columns(frame))
    return pd.DataFrame(columns).reset_index()


def _settings(file: DatasetFile, table: str) -> dict[str, object]:
    columns: dict[str, object] = {name: file[f"{table}/{name}"] for name in SEPARATING}
    columns["cooling_rate_K_per_ps"] = file.cooling_rates_K_per_ps(table)
    columns |= {name: file[f"{table}/{name}"] for name in _SETTINGS}
    return columns | file.conditions(table)


def _labels_and_oxides(file: DatasetFile, table: str) -> dict[str, object]:
    columns: dict[str, object] = {name: file[f"{table}/{name}"] for name in _LABELS}
    mol_percent = file[f"{table}/mol_percent"]
    columns["system"] = systems(file.oxides, mol_percent)
    return columns | dict(zip(file.oxides, mol_percent.T, strict=True))


def _group(file: DatasetFile, group: str) -> dict[str, object]:
    return {name: file[f"{group}/{name}"] for name in file.names(group)}


def _is_formula(name: object) -> bool:
    try:
        return parse_oxide(str(name)).formula == name
    except InputError:
        return False
