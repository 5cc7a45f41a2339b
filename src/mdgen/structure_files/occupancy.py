"""Refuses structures with partly occupied sites, which ASE reads as if every site were full."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from mdgen.errors import InputError

if TYPE_CHECKING:
    from ase import Atoms

_FULL = 0.999
_REFUSAL = "it has partly occupied sites; give an ordered supercell"
#: Where a file has its occupancies, for the formats whose readers in ASE may drop them.
_WRITTEN_OCCUPANCY = {
    "proteindatabank": re.compile(rb"^(?:ATOM  |HETATM).{48} *([0-9]*\.[0-9]{1,2})", re.MULTILINE),
    # SHELX adds 10 to an occupancy that is not refined.
    "res": re.compile(rb"^[A-Z]\S* +\d+(?: +-?\d*\.\d+){3} +1?(\d\.\d+)", re.MULTILINE),
    "xsd": re.compile(rb'Occupancy="([0-9]*\.?[0-9]+)"'),
    "xtd": re.compile(rb'Occupancy="([0-9]*\.?[0-9]+)"'),
    "castep-cell": re.compile(rb"MIXTURE\s*[:=]?\s*\(\s*\d+\s+([0-9]*\.?[0-9]+)", re.IGNORECASE),
}


def check_occupancies(atoms: Atoms) -> None:
    """Raise an `InputError` if ASE's atoms say that a site is partly occupied or shared."""
    sites = atoms.info.get("occupancy")
    if isinstance(sites, Mapping):
        for share_of_element in sites.values():
            # In a CIF, "." and "?" stand for the default, which is a full site.
            shares = [1 if share in (".", "?") else share for share in share_of_element.values()]
            if len(shares) > 1 or not all(_is_full(share) for share in shares):
                raise InputError(_REFUSAL)
    for name, column in atoms.arrays.items():
        if name.lower() in ("occ", "occupancy", "occupancies") and column.dtype.kind in "if":
            _check_column(column.ravel())


def check_written_occupancies(path: Path, format: str) -> None:
    """The same for the text of a file, in the formats of which ASE may not keep them."""
    if pattern := _WRITTEN_OCCUPANCY.get(format):
        _check_column(float(share) for share in pattern.findall(path.read_bytes()))


def _check_column(shares: Iterable[float]) -> None:
    distinct = set(shares)
    left_unused = distinct == {0}  # many MD programs fill the column with zeros
    if not left_unused and not all(_is_full(share) for share in distinct):
        raise InputError(_REFUSAL)


def _is_full(share: float | str) -> bool:
    if isinstance(share, str):
        raise InputError(f"it has an occupancy of '{share}', which is no number")
    return share >= _FULL
