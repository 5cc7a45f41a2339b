"""A run as a member of a dataset."""

from dataclasses import dataclass

from mdgen.errors import InputError
from mdgen.runs.analysis import Analysis
from mdgen.runs.record import RunRecord

SPLITS = ("train", "validation")
#: The variant of a run at its campaign's own setting, and not at one of a sweep.
BASE = "base"
#: A run's id and its measurement. A dataset holds each such pair once.
Key = tuple[str, str]
#: The columns that hold a run's `mdgen.runs.conditions.Conditions`, with their types.
CONDITION_TYPES: dict[str, type] = {
    "in_validated_range": bool,
    "protocol_differs_from_fit": bool,
    "protocol_end_K": float,
    "protocol_end_GPa": float,
}


@dataclass(frozen=True)
class Row:
    """A record, good or failed, with what a campaign knows about it.

    Attributes
    ----------
    nominal_composition
        The composition that was asked for, before rounding to whole formula units.
    split
        ``train`` or ``validation``.
    coordinate_bits
        16 if the structure has been through a compact file, and otherwise 32.
    variant
        `BASE`, or what a sweep changed, like ``potential=pedone,atoms=700``.
    analysis
        Its structure results, if it is a good run and has been analysed.
    """

    record: RunRecord
    nominal_composition: str
    split: str = "train"
    coordinate_bits: int = 32
    variant: str = BASE
    analysis: Analysis | None = None

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise InputError(f"split must be {' or '.join(SPLITS)}, not '{self.split}'")

    @property
    def key(self) -> Key:
        """The run's id and its measurement."""
        return self.record.run_id, self.record.measurement
