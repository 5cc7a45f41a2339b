"""A campaign's state as the plain data that ``mdgen status`` and ``mdgen run`` print."""

import json
from collections import Counter, defaultdict
from typing import Any

from mdgen.campaign.state import CampaignRun, CampaignState
from mdgen.dataset.read import analysed_runs
from mdgen.runs.analysis import analysis_name


def summarize(state: CampaignState) -> dict[str, Any]:
    """The state of the campaign; see `mdgen.campaign_status`."""
    results, runs = state.results, state.runs
    collected, scored = state.dataset_is_current, state.scores_are_current
    reported = state.report_is_current
    analysed = sum(run.analysed and run.status.state == "done" for run in runs)
    errors = analysed_runs(results.dataset, analysis_name()) if collected else {}
    learned = scored or not state.campaign.config.train_models
    return {
        "complete": analysed == len(runs) and learned and reported,
        **_counts(runs),
        "analysed": analysed,
        "variants": [{"variant": x, **_counts(some)} for x, some in by_variant(runs).items()],
        "missing": missing_runs(state),
        "analysis_errors": [{"run": key[0], "error": x} for key, x in errors.items() if x],
        "dataset": str(results.dataset) if collected else None,
        "models": str(results.models) if state.models_are_current else None,
        "validation": str(results.validation) if scored else None,
        "figures": str(results.figures) if scored else None,
        "report": str(results.report) if reported else None,
        "scores": json.loads(results.validation.read_bytes()) if scored else None,
    }


def missing_runs(state: CampaignState) -> list[dict[str, Any]]:
    """Each run that is not done, with its progress or its cause of failure."""
    return [
        {"run": run.name, "split": run.glass.split, "variant": run.glass.variant} | vars(run.status)
        for run in state.runs
        if run.status.state != "done"
    ]


def by_variant(runs: list[CampaignRun]) -> dict[str, list[CampaignRun]]:
    """The runs of each variant, in the campaign's order."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.glass.variant].append(run)
    return groups


def _counts(runs: list[CampaignRun]) -> dict[str, int]:
    counts: Counter[str] = Counter(run.status.state for run in runs)
    states = ("done", "failed", "running", "pending")
    return {"runs": len(runs), **{state: counts[state] for state in states}}
