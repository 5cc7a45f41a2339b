"""A campaign's state as the plain data that ``mdgen status`` and ``mdgen run`` print."""

import json
from collections import Counter, defaultdict
from typing import Any

from mdgen.campaign.run_states import CampaignRun, CampaignState
from mdgen.dataset.read import analysed_runs
from mdgen.runs.analysis import analysis_name


def summarize(state: CampaignState) -> dict[str, Any]:
    """The state of the campaign; see `mdgen.campaign_status`."""
    results, runs = state.results, state.runs
    has_dataset = state.is_current("dataset")
    has_scores = state.is_current("scores")
    has_report = state.is_current("report")
    lacks_scores = state.campaign.config.train_models and not has_scores
    analysed = sum(run.analysed and run.status.state == "done" for run in runs)
    error_by_run = analysed_runs(results.dataset, analysis_name()) if has_dataset else {}
    return {
        "complete": analysed == len(runs) and has_report and not lacks_scores,
        **_counts(runs),
        "analysed": analysed,
        "variants": [
            {"variant": label, **_counts(members)} for label, members in by_variant(runs).items()
        ],
        "missing": missing_runs(state),
        "analysis_errors": [
            {"run": name, "error": error} for (name, _), error in error_by_run.items() if error
        ],
        "dataset": str(results.dataset) if has_dataset else None,
        "models": str(results.models) if state.is_current("models") else None,
        "validation": str(results.validation) if has_scores else None,
        "figures": str(results.figures) if has_scores else None,
        "report": str(results.report) if has_report else None,
        "scores": json.loads(results.validation.read_bytes()) if has_scores else None,
    }


def missing_runs(state: CampaignState) -> list[dict[str, Any]]:
    """Each run that is not done, with its progress or its cause of failure."""
    return [
        {
            "run": run.name,
            "split": run.glass.split,
            "variant": run.glass.variant,
            **vars(run.status),
        }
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
