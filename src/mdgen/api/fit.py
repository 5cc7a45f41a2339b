"""From a table of measured glasses to a potential that reproduces them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from mdgen.errors import InputError, SimulationError, option
from mdgen.files import BUNDLED, check_target, shipped_or_own, user_path
from mdgen.fitting import preparing
from mdgen.fitting.config import FitConfig, FitSettings
from mdgen.fitting.export import write_potential, write_protocol
from mdgen.fitting.folder import FitDefinition, FitFolder
from mdgen.fitting.measurements import Measurements, own_measurements, sciglass_measurements
from mdgen.fitting.outcome import Score, score_after, validated_ranges
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.runs.conditions import own_protocol
from mdgen.runs.folder import locked
from mdgen.schema import read_yaml, validated
from mdgen.simulate.protocol import Protocol, load_protocol
from mdgen.workflow.run_snakemake import run_snakemake

DEFAULT_START = "teter"


class FitReport(TypedDict):
    """What ``mdgen fit --json`` prints. `before` is None if the start was not scored."""

    potential: str
    start: str
    protocol: str
    free: list[str]
    glasses: int
    quenches: int
    failed_quenches: int
    before: Score | None
    after: Score
    unused_columns: list[str]
    unusable: list[str]
    folder: str


@dataclass(frozen=True, eq=False)
class FitResult:
    """The fitted potential, as its file holds it, and how well it does on held-out glasses."""

    potential: Potential
    report: FitReport


def fit(
    table: Any,
    out: str | Path,
    *,
    potential: str | Path | Potential | None = None,
    free: Sequence[str] = (),
    protocol: str | Path | Protocol | None = None,
    config: str | Path | None = None,
    directory: str | Path | None = None,
    wt: bool = False,
    mol: bool = False,
    columns: Mapping[str, str] | None = None,
    normalise: bool = False,
    sheet: str | None = None,
    force: bool = False,
    profile: str | Path | None = None,
    snakemake_args: Sequence[str] = (),
    on_progress: Callable[[int, int], None] | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> FitResult:
    """Refine a potential, or add ions to it, so that its glasses match measured ones.

    The same call resumes a fit that was stopped.

    Parameters
    ----------
    table
        A table's file, or a DataFrame, with compositions and any of density, E, G and Poisson's
        ratio. ``"sciglass"`` is the shipped table that ``mdgen2027`` is fitted to.
    out
        The potential's file. It is replaced only with `force`.
    potential
        The one to start from.
    free
        The elements to fit, ``"O"`` among them if wanted. By default they are those that the
        potential lacks, or if it lacks none, all of the table's cations but silicon.
    protocol
        By default the potential's own. The fitted parameters hold for this protocol.
    config
        A file, or a shipped name, with the stages of the fit and its other settings.
    directory
        Keeps the fit's rounds. By default it lies beside `out`, as ``NAME-fit``.
    wt, mol, columns, normalise, sheet
        As for `calibrate`.
    profile, snakemake_args
        As for `run_campaign`.
    on_progress
        Called with the number of quenches done, and of those planned.
    on_wait
        Called once if another fit is running in `directory`.

    Raises
    ------
    InputError
        Before any simulation, for a table or settings that cannot be used.
    SimulationError
        If most quenches of a round fail, or a job does.
    """
    out = user_path(out)
    settings, config_folder = _read_config(config)
    given = [table, potential, protocol, config]
    given += [config_folder / name for name in (settings.potential, settings.protocol) if name]
    inputs = [user_path(each) for each in given if isinstance(each, str | Path)]
    check_target(out, inputs, force)
    if isinstance(table, str) and table == "sciglass" and not Path(table).is_file():
        measured = sciglass_measurements()
    else:
        reading = {"wt": wt, "mol": mol, "columns": columns, "normalise": normalise, "sheet": sheet}
        measured = own_measurements(table, settings.seed, **reading)
    definition = _definition(settings, config_folder, measured, potential, protocol, free)
    preparing.check_stages(definition, measured.training)
    protocol_file = None
    if not _is_shipped(definition.protocol):
        protocol_file = out.with_name(f"{out.stem}-protocol.yaml")
        check_target(protocol_file, inputs, force)

    folder = FitFolder(user_path(directory) if directory else out.with_name(f"{out.stem}-fit"))
    preparing.check_is_fit_folder(folder)
    with locked(folder.work, on_wait):
        preparing.write_inputs(folder, definition, measured.training, measured.held_out)
        _run_jobs(folder, profile, snakemake_args, on_progress)
        after = score_after(folder, definition.rounds)
        fitted = folder.state_after(definition.rounds).potential.changed(
            name=out.stem,
            revision=1,
            citation=f"Fitted with mdgen, starting from '{definition.start.name}'.",
            validity="",
            validated=validated_ranges(folder, after),
            protocol=protocol_file.name if protocol_file else definition.protocol.name,
        )
        fitted = fitted.changed(**settings.description.model_dump(exclude_unset=True))
        if protocol_file:
            write_protocol(definition.protocol, protocol_file)
        write_potential(fitted, out)
        return FitResult(load_potential(out.absolute()), _report(folder, measured, after, out))


def _read_config(config: str | Path | None) -> tuple[FitConfig, Path]:
    """The config, and the folder that its paths count from."""
    if config is None:
        return FitConfig(), Path()
    path = shipped_or_own(config, "workflow/fits", "config")
    return validated(FitConfig, read_yaml(path), path), path.parent


def _definition(
    config: FitConfig,
    config_folder: Path,
    measured: Measurements,
    potential: str | Path | Potential | None,
    protocol: str | Path | Protocol | None,
    free: Sequence[str],
) -> FitDefinition:
    """The arguments come before the config's keys."""

    def file_or_name(name: str | None) -> str | Path | None:
        return config_folder / name if name and (config_folder / name).is_file() else name

    start = potential or file_or_name(config.potential) or DEFAULT_START
    start = start if isinstance(start, Potential) else load_potential(start)
    protocol = protocol or file_or_name(config.protocol) or own_protocol(start)
    protocol = protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
    if config.stages and free:
        raise InputError(f"the config's stages say what is free; leave out {option('free')}")
    free = [free] if isinstance(free, str) else free
    oxides = preparing.as_oxides(free, measured.training)
    stages = config.stages or preparing.default_stages(
        oxides or preparing.default_free_oxides(measured.training, start)
    )
    stages = [
        stage.model_copy(update={"free": preparing.as_oxides(stage.free, measured.training)})
        for stage in stages
    ]
    settings = FitSettings(**{name: getattr(config, name) for name in FitSettings.model_fields})
    return FitDefinition(start=start, protocol=protocol, settings=settings, stages=tuple(stages))


def _is_shipped(protocol: Protocol) -> bool:
    shipped = (BUNDLED / "workflow/protocols").glob("*.yaml")
    return any(path.stem == protocol.name and load_protocol(path) == protocol for path in shipped)


def _run_jobs(
    folder: FitFolder,
    profile: str | Path | None,
    snakemake_args: Sequence[str],
    on_progress: Callable[[int, int], None] | None,
) -> None:
    def report_progress() -> None:
        if on_progress:
            on_progress(*folder.progress())

    folder.clear_stale_scores()
    folder.clear_finished_work()
    run = run_snakemake(
        BUNDLED / "workflow/fit.smk",
        folder.path,
        profile=profile,
        snakemake_args=snakemake_args,
        lock_folder=True,
        on_tick=report_progress,
    )
    if run.exit_status:
        reason = run.errors[0] if run.errors else "\n".join(run.stderr.splitlines()[-40:])
        raise SimulationError("fit_stopped", f"{reason}\nThe logs are in {folder.work}")
    if not folder.is_finished():
        raise InputError(f"with these arguments, Snakemake did not finish the fit:\n{run.stdout}")
    folder.clear_finished_work()


def _report(folder: FitFolder, measured: Measurements, after: Score, out: Path) -> FitReport:
    definition = folder.definition
    trials = list(folder.trials_up_to(definition.rounds))
    return FitReport(
        potential=str(out),
        start=definition.start.name,
        protocol=definition.protocol.name,
        free=list(dict.fromkeys(each for stage in definition.stages for each in stage.free)),
        glasses=len(measured.training),
        quenches=len(trials),
        failed_quenches=sum(trial.failure is not None for trial in trials),
        before=score_after(folder, 0) if definition.settings.score_start else None,
        after=after,
        unused_columns=measured.unused_columns,
        unusable=measured.unusable,
        folder=str(folder.path),
    )
