"""A dataset and its models' scores as one HTML page."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mdgen.dataset.dataframes import load_dataset, load_failures
from mdgen.dataset.info import dataset_info
from mdgen.dataset.read import DatasetFile, read_origin
from mdgen.errors import InputError
from mdgen.files import atomic_write, check_target, user_path
from mdgen.measure.structure.analysis import measure_structure
from mdgen.measure.structure.cooling import measure_cooling
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.report.page import examples, property_trends, runs
from mdgen.report.page.blocks import Block, formula
from mdgen.report.page.dataset_contents import DatasetContents
from mdgen.report.page.model_scores import models_section
from mdgen.report.page.render import render_page
from mdgen.report.page.sweep import sweep_section

#: The examples' structures are analysed anew, at about 0.1 s for 1,000 atoms.
_MOST_ATOMS_ANALYSED = 30_000


def write_report(
    dataset: str | Path,
    out: str | Path | None = None,
    *,
    validation: str | Path | None = None,
    missing: Sequence[Mapping[str, Any]] = (),
    force: bool = False,
) -> Path:
    """Write what ran, what failed and what came out, as a page that needs no other file.

    Parameters
    ----------
    out
        By default ``report.html`` beside the dataset.
    validation
        The ``validation.json`` of models that were trained on this dataset.
    missing
        Runs that are not done, ``missing`` of `mdgen.campaign_status`. A dataset knows nothing of
        those that were killed or never started.
    force
        Whether `out` may replace a file.

    Returns
    -------
    Path
        The page.
    """
    dataset = user_path(dataset)
    out = dataset.with_name("report.html") if out is None else user_path(out)
    inputs = [dataset] if validation is None else [dataset, user_path(validation)]
    check_target(out, inputs, force)
    contents = DatasetContents(load_dataset(dataset, allow_mixed=True), load_failures(dataset))
    problems = runs.problem_runs(contents.failures, missing)
    sections = {"Runs": runs.runs_section(contents, problems)}
    if len(contents.runs):
        chosen = _examples(dataset, contents)
        sections |= {
            "Properties": property_trends.ranges_section(contents),
            "Binaries": property_trends.binaries_section(contents),
            "Ternaries": property_trends.ternaries_section(contents),
            "Cooling": examples.cooling_section(chosen),
            "Structure": examples.structure_section(contents, chosen),
            "Sweep": sweep_section(contents),
            "Models": models_section(None) if validation is None else _models(inputs[1], contents),
            "Glasses": property_trends.table_section(contents),
        }
    info, origin = dataset_info(dataset), read_origin(dataset)
    sections["Provenance"] = runs.provenance_section(info, origin, dataset.name)
    oxides = contents.oxides or info["oxides"]
    system = formula("–".join(oxides)) if 0 < len(oxides) < 7 else f"{len(oxides)} oxides"
    title = f"mdgen report: {system}" if oxides else "mdgen report"
    page = render_page(title, runs.headline(contents, problems), sections)
    with atomic_write(out) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")
    return out


def _examples(dataset: Path, contents: DatasetContents) -> list[examples.Example]:
    chosen, atoms = [], 0
    with DatasetFile(dataset) as file:
        for index in examples.example_rows(contents):
            row = file.row("runs", index)
            glass, protocol = row.record.glass, row.record.recipe.protocol
            assert glass
            atoms += len(glass.box)
            try:
                structure = measure_structure(glass.box) if atoms <= _MOST_ATOMS_ANALYSED else None
            except InputError:  # the section on runs says why
                structure = None
            cooling = measure_cooling(glass.thermo, protocol, len(glass.box))
            composition = contents.runs["nominal_composition"][index]
            chosen.append(examples.Example(composition, cooling, structure))
    return chosen


def _models(validation: Path, contents: DatasetContents) -> list[Block]:
    try:
        report = json.loads(validation.read_bytes())
        section = models_section(report)
        scored = {glass["composition"] for glass in report["predictions"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{validation} is no validation.json of this release ({type(error).__name__}: {error})"
        ) from None
    # Labelled as the scores are, or a tie in the last digit could round the other way.
    splits = (
        SimulatedGlasses.from_table(contents.runs, split) for split in ("train", "validation")
    )
    if foreign := scored - {glass.label for each in splits for glass in each.compositions}:
        raise InputError(f"{validation} is another dataset's: this one has no {min(foreign)}")
    return section
