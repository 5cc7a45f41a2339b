"""The sections on what ran, what failed, and what made it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mdgen.dataset.variants import Origin
from mdgen.report.labels import counted
from mdgen.report.page.blocks import Block, Heading, Listing, Table, formula, number
from mdgen.report.page.dataset_contents import DatasetContents, part_shown
from mdgen.simulate.protocol import Protocol

_MOST_LISTED = 200
_MOST_CHARACTERS = 20_000
_CAUSES = {
    "boiled": "The melt expanded into a gas. More pressure or a cooler melt may help.",
    "collapsed": "The box shrank beyond any glass's density.",
    "collapsed_pair": "Two atoms fell into each other. Try a shorter timestep or a cooler melt.",
    "lost_atoms": "LAMMPS lost atoms. Try a shorter timestep or a cooler melt.",
    "not_finite": "The dynamics blew up. Try a shorter timestep.",
    "temperature": "The temperature strayed from the thermostat's.",
    "force_error": "The forces failed their check against stock LAMMPS.",
    "unconverged": "The glass did not relax to a minimum.",
    "unstable": "The relaxed glass is not mechanically stable.",
}


def problem_runs(failures: pd.DataFrame, missing: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Each run without a result once, failures first. `missing` is the later word on a run."""
    columns = ["run", "split", "variant", "state", "fraction_done", "cause", "detail"]
    stored = failures.rename(columns={"run_id": "run"}).assign(state="failed").to_dict("records")
    by_name = {row["run"]: row for row in [*stored, *missing]}
    problems = pd.DataFrame(list(by_name.values()), columns=columns)
    problems = problems.fillna({"cause": "unknown", "detail": "", "fraction_done": 0})
    return problems.sort_values("state", key=lambda state: state != "failed", kind="stable")


def headline(contents: DatasetContents, problems: pd.DataFrame) -> dict[str, str]:
    """The figures at the top of the page, by their captions."""
    runs, failed = contents.runs, int((problems["state"] == "failed").sum())
    seconds = runs["md_seconds"].sum()
    return {
        "Glasses": f"{runs['nominal_composition'].nunique():,}",
        "Good runs": f"{len(runs):,}",
        "Failed": f"{failed:,}",
        "Unfinished": f"{len(problems) - failed:,}",
        "MD time": f"{seconds / 3600:,.1f} h" if seconds > 5400 else f"{seconds / 60:.1f} min",
    }


def runs_section(contents: DatasetContents, problems: pd.DataFrame) -> list[Block]:
    runs, rows = contents.runs, []
    good = dict(list(runs.groupby(["variant", "split"], sort=False)))
    states = Counter(zip(problems["variant"], problems["split"], problems["state"], strict=True))
    for variant, split in dict.fromkeys([*good, *(key[:2] for key in states)]):
        done = good.get((variant, split), runs[:0])
        settings = [", ".join(done[name].unique()) or "–" for name in ("potential", "protocol")]
        ranges = [_range(done[name]) for name in ("cooling_rate_K_per_ps", "atoms")]
        unfinished = states[variant, split, "pending"] + states[variant, split, "running"]
        retried = (done["attempts"] > 1).sum()
        counts = [len(done), retried, states[variant, split, "failed"], unfinished]
        rows.append([variant, split, *settings, *ranges, *counts])
    header = ["Variant", "Split", "Potential", "Protocol", "Cooling, K/ps", "Atoms"]
    header += ["Good", "Of them retried", "Failed", "Unfinished"]
    blocks: list[Block] = [Table(header, rows[:_MOST_LISTED], 4)] if rows else []
    blocks += part_shown(_MOST_LISTED, len(rows), "groups of runs")
    if not len(runs):
        blocks.append("No run has given a good glass, so there are no results to show.")
    if len(problems):
        blocks += _problems(problems)
    elif len(runs):
        blocks.append("No run failed.")
    refused = runs[runs["structure_error"] != ""]
    if len(refused):
        blocks.append(
            f"The structure of {counted(len(refused), 'good run', 'good runs')} could not be "
            f"analysed. {refused['run_id'].iloc[0]}: {refused['structure_error'].iloc[0]}."
        )
    return blocks


def _problems(problems: pd.DataFrame) -> list[Block]:
    causes = problems["cause"][problems["state"] == "failed"].value_counts()
    blocks: list[Block] = [Heading("Runs without a result")]
    if len(causes):
        explained = [[cause, _CAUSES.get(cause, ""), count] for cause, count in causes.items()]
        blocks.append(Table(["Cause", "Meaning", "Runs"], explained, 2))
    rows = []
    for row in problems[:_MOST_LISTED].itertuples():
        progress = "", f"{row.fraction_done:.0%} of its MD is done"
        why = (row.cause, row.detail[:300]) if row.state == "failed" else progress
        rows.append([row.run, row.variant, row.split, row.state, *why])
    blocks.append(Table(["Run", "Variant", "Split", "State", "Cause", "Detail"], rows, 6))
    return [*blocks, *part_shown(len(rows), len(problems), "runs")]


def provenance_section(info: Mapping[str, Any], origin: Origin, name: str) -> list[Block]:
    """`info` is from `dataset_info`, and `name` is the dataset's file name."""
    blocks: list[Block] = [
        f"Made from {name}: {info['size_MB']:g} MB in format {info['format_version']}, written by "
        f"{info['written_by']}. Oxides: {formula(', '.join(info['oxides'])) or 'none'}."
    ]
    potentials = {(x.name, x.citation, x.validity) for x, _ in origin.potentials}
    if potentials:
        blocks.append(Table(["Potential", "Source", "Valid for"], sorted(potentials), 3))
    if outside := info["outside_validated_range"]:
        blocks.append(
            f"{outside:,} of {info['runs']:,} runs are outside the range on which their potential "
            f"was validated. The dataset's column in_validated_range says which."
        )
    if environments := info["environments"][:_MOST_LISTED]:
        header = list(dict.fromkeys(key for each in environments for key in each))
        rows = [[each.get(key, "–") for key in header] for each in environments]
        blocks.append(Table(header, rows, len(header)))
    blocks += map(_stages, origin.protocols[:20])
    if info["campaign"]:
        text = json.dumps(info["campaign"], indent=1, ensure_ascii=False)
        if len(text) > _MOST_CHARACTERS:
            text = text[:_MOST_CHARACTERS] + "\n… `mdgen dataset info --json` prints the rest."
        blocks.append(Listing("The campaign's settings", text))
    return blocks


def _stages(protocol: Protocol) -> Listing:
    stages = (stage.model_dump(exclude_none=True) for stage in protocol.stages)
    lines = [", ".join(f"{key}: {value}" for key, value in stage.items()) for stage in stages]
    summary = f"Protocol {protocol.name}: {protocol.steps:,} steps of {protocol.timestep_fs:g} fs"
    return Listing(summary, "\n".join(lines)[:_MOST_CHARACTERS])


def _range(values: pd.Series) -> str:
    if not values.count():
        return number(None, 0)
    return "–".join(dict.fromkeys(f"{value:g}" for value in (values.min(), values.max())))
