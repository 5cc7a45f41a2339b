"""What a campaign still has to do, and what that will cost on this machine."""

from typing import Any

from mdgen.campaign import cost
from mdgen.campaign.run_states import CampaignRun, CampaignState
from mdgen.campaign.status_summary import by_variant
from mdgen.dataset.rows import BASE
from mdgen.runs.conditions import protocol_notes
from mdgen.runs.recipe import Recipe
from mdgen.simulate.protocol import Protocol

_MOST_TIMED_ATOMS = 3000
#: Atoms times steps in the timed stretch: about a second of MD.
_TIMED_ATOM_STEPS = {"kernel": 3e6, "lammps": 3e5}


def plan(state: CampaignState) -> dict[str, Any]:
    """The campaign's size and the work left; see `mdgen.plan_campaign`."""
    state.check_datasets()
    campaign = state.campaign
    runs = state.runs
    left = [run for run in runs if not run.finished]
    rates = _timed_rates(left)
    # Each glass counts once, however many replicas and variants it has.
    splits = [
        glass.split for glass in campaign.glasses if glass.replica == 0 and glass.variant == BASE
    ]
    timed_us = _rounded(rates[left[0].glass.variant] * 1e6) if left else None
    conditions = [run.recipe.conditions for run in runs]
    planned: dict[str, Any] = {
        "training_glasses": splits.count("train"),
        "validation_glasses": splits.count("validation"),
        "potential": campaign.potential.name,
        "protocol": campaign.protocol.name,
        "atoms": campaign.config.atoms,
        "steps": campaign.protocol.steps,
        "runs": len(runs),
        "runs_outside_validated_range": sum(not each.in_validated_range for each in conditions),
        "runs_done": sum(run.status.state == "done" for run in runs),
        "runs_failed": sum(run.status.state == "failed" for run in runs),
        "runs_left": len(left),
        "analyses_left": sum(run.needs_job for run in runs),
        "timed_us_per_atom_step": timed_us,
        "core_hours_left": _core_hours(runs, rates),
        "disk_left_mb": _rounded(sum(cost.disk_mb(run.recipe) for run in left)),
        "job_memory_mb": max(cost.memory_mb(run.recipe) for run in runs),
    }
    if notes := _notes_on_protocols(runs):
        planned["notes"] = notes
    if campaign.config.sweeps:
        planned["variants"] = [
            {
                "variant": label,
                "runs": len(members),
                "runs_left": sum(not run.finished for run in members),
                "core_hours_left": _core_hours(members, rates),
            }
            for label, members in by_variant(runs).items()
        ]
    if campaign.ignored:
        planned["ignored_traces"] = list(campaign.ignored)
    return planned


def _notes_on_protocols(runs: list[CampaignRun]) -> list[str]:
    """What is unusual in each variant's protocol, as seen from its first glass."""
    recipes = [some[0].recipe for some in by_variant(runs).values()]
    notes = [
        note
        for recipe in recipes
        for note in protocol_notes(recipe.potential, recipe.protocol, recipe.units)
    ]
    return list(dict.fromkeys(notes))


def _timed_rates(left: list[CampaignRun]) -> dict[str, float]:
    """For each variant, the core-seconds of one step of one atom. Each potential is timed once."""
    rates: dict[str, float] = {}
    timed: dict[str, float] = {}
    for label, runs in by_variant(left).items():
        recipe = runs[len(runs) // 2].recipe
        potential = recipe.potential.model_dump_json()
        if potential not in timed:
            timed[potential] = _core_seconds_per_atom_step(recipe)
        rates[label] = timed[potential]
    return rates


def _core_hours(runs: list[CampaignRun], rates: dict[str, float]) -> float:
    """The work that is left of `runs`, given the `_timed_rates`."""
    seconds = 0.0
    for run in runs:
        recipe = run.recipe
        if run.needs_job:
            seconds += cost.analysis_seconds(recipe) * recipe.engine.cores
        if not run.finished:
            steps = recipe.steps * (1 - run.status.fraction_done)
            seconds += rates[run.glass.variant] * recipe.atoms * steps
            seconds += cost.other_seconds(recipe) * recipe.engine.cores
    return _rounded(seconds / 3600)


def _core_seconds_per_atom_step(recipe: Recipe) -> float:
    """Time a short stretch of this glass's melt, after one that warms everything up."""
    from mdgen.simulate.quench import advance, start_quench

    units = recipe.units
    if recipe.atoms > _MOST_TIMED_ATOMS:
        scale = _MOST_TIMED_ATOMS / recipe.atoms
        units = {oxide: max(1, round(count * scale)) for oxide, count in units.items()}
    counts = recipe.potential.species_counts(units)
    atoms = sum(counts.values())
    steps = max(200, round(_TIMED_ATOM_STEPS[recipe.engine.forces] / max(atoms, 600)))
    time_ps = steps * recipe.protocol.timestep_fs / 1000
    stages = [
        {"ensemble": "nvt", "temperature_K": 3000, "time_ps": time_ps / 2},
        {"ensemble": "npt", "pressure_GPa": 0.5, "time_ps": time_ps},
        # This one is never run. It keeps the timed stage from being last, which checks forces.
        {"ensemble": "npt", "time_ps": time_ps},
    ]
    protocol = Protocol.model_validate(
        {"timestep_fs": recipe.protocol.timestep_fs, "segment_ps": 2 * time_ps, "stages": stages}
    )
    # One rank, because a login node may not start more.
    engine = recipe.engine.model_copy(update={"ranks": 1})
    field = recipe.force_field
    packed = start_quench(field, counts, protocol, seed=1, engine=engine)
    warm = advance(packed, field, protocol, engine)
    timed = advance(warm, field, protocol, engine)
    steps = protocol.segments[1].within(field.longest_timestep_fs).steps
    return (timed.md_seconds - warm.md_seconds) * engine.cores / (atoms * steps)


def _rounded(estimate: float) -> float:
    """To two significant digits."""
    return float(f"{estimate:.2g}")
