"""A good run's structure and glass transition, measured apart from its stiffness."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from mdgen.measure.structure.analysis import STRUCTURE_REVISION, structure_scalars
from mdgen.measure.structure.cooling import measure_cooling
from mdgen.runs.folder import analysis_file, locked
from mdgen.runs.recipe import digest
from mdgen.runs.record import Glass, RunRecord
from mdgen.simulate.checkpoint import read_archive, write_archive


class Analysis(NamedTuple):
    """What the relaxed structure and the cooling curve of one glass give.

    Attributes
    ----------
    name
        `analysis_name` when it was made; a later release may analyse otherwise.
    scalars
        Keyed with their units. One that the glass does not have is absent.
    error
        Why the structure could not be analysed, or empty.
    """

    name: str
    scalars: Mapping[str, float]
    error: str = ""

    @property
    def is_current(self) -> bool:
        """Whether this release would analyse the glass in the same way."""
        return self.name == analysis_name()


@cache
def analysis_name() -> str:
    """Names how glasses are analysed, such as ``structure-5d41402a``."""
    return f"structure-{digest({'revision': STRUCTURE_REVISION})[:8]}"


def analyse(record: RunRecord) -> Analysis:
    """Analyse a good run. A structure that is refused is noted in the result, not raised."""
    assert record.glass
    box, thermo = record.glass.box, record.glass.thermo
    with threadpool_limits(1):  # or the last digits would depend on the number of cores
        scalars = measure_cooling(thermo, record.recipe.protocol, len(box)).scalars
        # A protocol may cool at several rates, so the one at Tg need not be the protocol's own.
        rate_K_per_ps = scalars.pop("cooling_rate_K_per_ps", None)
        if rate_K_per_ps and "tg_K" in scalars:
            scalars["tg_rate_K_per_ps"] = rate_K_per_ps
        try:
            return Analysis(analysis_name(), structure_scalars(box) | scalars)
        except ValueError as error:
            return Analysis(analysis_name(), scalars, str(error) or repr(error))


def stored_analysis(record: RunRecord, folder: Path) -> Analysis:
    """Read a good run's analysis from its `folder`, or else make it and store it there."""
    assert record.glass
    path = analysis_file(folder, record.measurement, analysis_name())
    fingerprint = _fingerprint(record.glass)
    if stored := read_archive(path):
        notes, _ = stored
        if notes.pop("glass") == fingerprint:
            return Analysis(**notes)
    analysis = analyse(record)
    with locked(folder):
        write_archive(path, {"glass": fingerprint, **analysis._asdict()}, {})
    return analysis


def _fingerprint(glass: Glass) -> str:
    """Tells two glasses of one run id apart, as two kinds of CPU would make them."""
    return hashlib.sha256(glass.stiffness_GPa.tobytes()).hexdigest()
