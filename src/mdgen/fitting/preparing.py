"""Checks a fit's inputs against each other, and writes them into its folder."""

from collections.abc import Sequence

import pandas as pd

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError, option
from mdgen.files import atomic_write
from mdgen.fitting import selection
from mdgen.fitting.config import FitStage
from mdgen.fitting.fit_state import FitState
from mdgen.fitting.folder import FitDefinition, FitFolder
from mdgen.forcefield.potential import OXYGEN, Potential
from mdgen.runs.recipe import digest

#: With fewer glasses of an oxide than this, its ion would be fitted to their noise.
FEWEST_GLASSES = 3


def default_stages(free: Sequence[str]) -> list[FitStage]:
    """Long steps in small boxes, then short ones in larger boxes, where the noise is lower."""
    glasses = 8 + 12 * len(free)
    return [
        FitStage(free=list(free), rounds=5, glasses=glasses, atoms=700, jitter=0.8),
        FitStage(free=list(free), rounds=3, glasses=glasses, atoms=1400, jitter=0.4),
    ]


def default_free_oxides(measurements: pd.DataFrame, start: Potential) -> list[str]:
    """The table's oxides that the potential lacks, or if there are none, all but silica.

    Traces do not count.
    """
    largest = measurements[selection.oxides_of(measurements)].max()
    present = list(largest.index[largest > selection.MOST_IGNORED_MOL_PERCENT])
    lacking = [oxide for oxide in present if oxide not in start.species_of_oxide]
    return lacking or [oxide for oxide in present if oxide != "SiO2"] or present


def as_oxides(free: Sequence[str], measurements: pd.DataFrame) -> list[str]:
    """``O`` as it is, and for each other element or oxide the table's oxides that it means."""
    oxides, found = selection.oxides_of(measurements), []
    for written in free:
        name = written.strip().casefold()
        meant = [oxide for oxide in oxides if name in _names_of(oxide)]
        if not meant and name != OXYGEN.casefold():
            listed = ", ".join(oxides)
            raise InputError(f"{option('free')}: no glass has {written}; the table has {listed}")
        found += meant or [OXYGEN]
    return list(dict.fromkeys(found))


def _names_of(oxide: str) -> tuple[str, str]:
    return oxide.casefold(), parse_oxide(oxide).element.casefold()


def check_stages(definition: FitDefinition, training: pd.DataFrame) -> None:
    """Raise an `InputError` for whatever would stop a later round."""
    state = FitState(start=definition.start)
    for stage in definition.stages:
        oxides = [each for each in stage.free if each != OXYGEN]
        if definition.start.boron_rule and "B2O3" in oxides:
            raise InputError(
                f"boron cannot be fitted, since potential '{definition.start.name}' sets its "
                f"term by a rule; name the other ions with {option('free')}, or remove "
                f"boron_rule from a copy of the file"
            )
        state = state.with_oxides(oxides)
        usable = selection.made_of(training, state.start.species_of_oxide)
        for oxide in oxides:
            count = (usable[oxide] > selection.MOST_IGNORED_MOL_PERCENT).sum()
            if count < FEWEST_GLASSES:
                raise InputError(
                    f"{oxide}: a fit needs {FEWEST_GLASSES} different glasses with it, and has "
                    f"{count}. Those that are held out for the score do not count, nor those with "
                    f"an oxide that is neither in the potential nor free"
                )
        if usable.empty:
            raise InputError(f"potential '{definition.start.name}' covers no measured glass")
        for composition in definition.settings.always:
            selection.find_glass(usable, composition)


def check_is_fit_folder(folder: FitFolder) -> None:
    """Raise an `InputError` if a fit would mix its files with the user's own."""
    path = folder.path
    if not path.exists() or folder.fingerprint_file.exists():
        return
    # A fit that was killed at its very start has left nothing but hidden files and empty folders.
    if path.is_file() or any(each.is_file() for each in path.rglob("[!.]*")):
        raise InputError(
            f"{path} is neither empty nor a fit's folder; choose another with {option('directory')}"
        )


def write_inputs(
    folder: FitFolder, definition: FitDefinition, training: pd.DataFrame, held_out: pd.DataFrame
) -> None:
    """Make the folder ready for its jobs. A fit may be resumed, and gain stages at its end.

    Raises
    ------
    InputError
        If the folder holds simulations of another fit.
    """
    tables = {folder.training_file: training, folder.held_out_file: held_out}
    texts = {path: table.to_csv(index=False, float_format="%.6g") for path, table in tables.items()}
    _check_folder(folder, definition, _fingerprint(definition, training, held_out))
    for path, text in (texts | {folder.definition_file: definition.model_dump_json()}).items():
        with atomic_write(path) as scratch:
            scratch.write_text(text)


def _fingerprint(definition: FitDefinition, *tables: pd.DataFrame) -> str:
    """Names what a stored trial depends on: the start, the protocol and the measurements."""
    start = definition.start.model_dump(mode="json", exclude_defaults=True)
    physics = [start.get(key) for key in ("species", "pairs", "cutoff_A", "switch_A")]
    physics += [start.get(key) for key in ("wolf_coulomb", "boron_rule")]
    physics += [start["scale"]] if "scale" in start else []
    measured = [table.drop(columns="worth").to_csv(float_format="%.5g") for table in tables]
    return digest([physics, definition.protocol.identity(), measured])


def _check_folder(folder: FitFolder, definition: FitDefinition, fingerprint: str) -> None:
    remedy = f"choose another with {option('directory')}, or delete it to start again"
    marked = folder.fingerprint_file
    if marked.exists() and marked.read_text().strip() != fingerprint:
        raise InputError(
            f"{folder.path} holds a fit of other measurements, or from another potential or "
            f"protocol; {remedy}"
        )
    for number in range(1, folder.rounds_done() + 1):
        done, wanted = folder.record(number).stage, definition.stage_of_round.get(number)
        # A stage may be given more rounds, or end with those that it has had.
        if wanted is None or done.model_copy(update={"rounds": wanted.rounds}) != wanted:
            raise InputError(f"{folder.path} has a round {number} with other settings; {remedy}")
    if folder.rounds_done() == definition.rounds:
        before, now = folder.record(definition.rounds).settings, definition.settings
        for name in ("seed", "always", "coordination"):
            if getattr(before, name) != getattr(now, name):
                raise InputError(
                    f"{folder.path} has all of its rounds, made with another `{name}`; add rounds "
                    f"for the new one to act on, or {remedy}"
                )
    with atomic_write(folder.fingerprint_file) as scratch:
        scratch.write_text(fingerprint + "\n")
