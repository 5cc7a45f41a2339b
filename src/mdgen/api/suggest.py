"""The next glasses to simulate."""

import logging
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np

from mdgen.campaign.results_folder import ResultsFolder
from mdgen.chemistry.composition import Composition
from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.files import check_target, user_path
from mdgen.models.base_model import load_model
from mdgen.models.composition_checks import placed_amounts
from mdgen.models.md import active_learning
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.models.screen_request import named_oxides
from mdgen.properties import SIMULATED
from mdgen.results.predictions import Suggestion
from mdgen.spreadsheets.composition_table import CompositionTable
from mdgen.spreadsheets.read_compositions import read_compositions
from mdgen.spreadsheets.write_table import check_suffix, write_table

MAX_SUGGESTIONS = 500


def suggest(
    count: int,
    oxides: str | Sequence[str] = (),
    *,
    model: str | Path | None = None,
    min_host: float | None = None,
    max_oxides: int | None = None,
    among: Any = None,
    wt: bool = False,
    mol: bool = False,
    ignore_below: float = 0,
    sheet: str | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    force: bool = False,
) -> list[Suggestion]:
    """The `count` glasses whose simulation would most reduce a model's variance over a region.

    Glasses that the model was trained on are never suggested. Nor, for a campaign's model, are
    the validation glasses and failed runs of its dataset.

    Parameters
    ----------
    oxides
        The region's additives; by default all of the model's. Its most abundant oxide is the host.
    model
        ``md``, or the file or folder of a campaign's Gaussian process. By default
        ``results/models`` if that exists here, and otherwise ``md``.
    min_host
        The region's least host, in mol%; by default the least that the model was trained on.
    max_oxides
        The most oxides in one glass, the host included; by default 6.
    among, wt, mol, ignore_below, sheet
        In place of those three: compositions for `read_compositions`, which are both the region
        and the candidates. Of more than 2,000, a seeded sample is used.
    out, force
        A CSV, TSV or Excel file to write, for ``train: {tables: [...]}`` in a campaign's config.
        `force` replaces one that exists.

    Returns
    -------
    list of dict
        Best first: ``composition``; the present predictions with their ``_std``; and
        ``variance_left``, the share of the region's variance left after it and those before it.
    """
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_SUGGESTIONS:
        raise InputError(f"the number of glasses must be from 1 to {MAX_SUGGESTIONS}, not {count}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, but is {seed}")
    if out is not None:
        check_suffix(out := user_path(out))
        check_target(out, [user_path(among)] if isinstance(among, str | Path) else [], force)
    by_default = model is None
    if model is None:
        model = ResultsFolder().models if ResultsFolder().models.is_dir() else "md"
    process = load_model(model)
    if not isinstance(process, ProcessModel):
        raise InputError(f"{model} is no Gaussian process of MD: use md, or a campaign's md.npz")
    if among is None:
        if wt or mol or ignore_below or sheet is not None:
            raise InputError(
                f"{option('wt')}, {option('mol')}, {option('ignore_below')} and "
                f"{option('sheet')} are for the table of {option('among')}"
            )
        region = active_learning.sample_region(
            process.training_fractions,
            [process.oxides.index(name) for name in named_oxides(oxides, process.oxides)],
            min_host=min_host,
            max_oxides=active_learning.MAX_OXIDES if max_oxides is None else max_oxides,
            seed=seed,
        )
    elif oxides or min_host is not None or max_oxides is not None:
        raise InputError("give the region either as a table or by its oxides and bounds, not both")
    else:
        table = read_compositions(
            among,
            wt=wt,
            mol=mol,
            known=process.oxides,
            ignore_below=ignore_below,
            sheet=sheet,
            strict=False,
        )
        for line in table.error_lines():
            logging.getLogger(__name__).warning("Left out: %s", line)
        region, ignored = _listed(process, table.usable(), seed)

    done = np.vstack([process.training_fractions, *_simulated(model, process.oxides)])
    everywhere = np.ones(len(region), dtype=bool)
    new = ~active_learning.is_among(region, done)
    picks = list(islice(active_learning.most_informative(process, region, everywhere, new), count))
    if len(picks) < count:
        raise InputError(f"the region has {len(picks)} distinct new glasses, and not {count}")
    chosen = region[[row for row, _ in picks]]
    predicted = process.predict_many(process.oxides, chosen)
    columns = {
        "composition": [
            Composition(dict(zip(process.oxides, x, strict=True))).label for x in chosen
        ],
        **{x: predicted[x].tolist() for name in SIMULATED for x in (name, f"{name}_std")},
        "variance_left": [float(left.mean()) for _, left in picks],
    }
    if ignore_below:
        columns["ignored"] = [ignored[row] for row, _ in picks]
    if out is not None:
        write_table(out, columns)
    if by_default:
        logging.getLogger(__name__).warning("Chosen for the model %s.", model)
    return cast(
        list[Suggestion],
        [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
    )


def _listed(model: ProcessModel, table: CompositionTable, seed: int) -> tuple[Floats, list[str]]:
    """The region as a sample of a table's glasses, and the traces that each has lost."""
    given, placement = placed_amounts(table.components, table.fractions, model.oxides)
    rows = np.sort(
        np.random.default_rng(seed).permutation(len(given))[: active_learning.REGION_SIZE]
    )
    return given[rows] @ placement, [table.ignored[row] for row in rows]


def _simulated(model: str | Path, oxides: Sequence[str]) -> list[Floats]:
    """Mole fractions of all runs in the dataset of the campaign that `model` lies in, if any."""
    path = user_path(model).absolute()
    models_folder = path if path.is_dir() else path.parent
    results = ResultsFolder(models_folder.parent.parent)  # from CAMPAIGN/results/models
    if not (path.is_relative_to(results.models) and results.dataset.is_file()):
        return []
    from mdgen.dataset.dataframes import load_dataset, load_failures

    tables = load_dataset(results.dataset, allow_mixed=True), load_failures(results.dataset)
    return [each.reindex(columns=oxides, fill_value=0).to_numpy(float) / 100 for each in tables]
