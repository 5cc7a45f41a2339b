"""What a run's numbers can be trusted for: the potential's range, and the protocol's part."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.forcefield.validity import ValidatedRange
from mdgen.simulate.protocol import FREEZING_RANGE_K, Protocol, load_protocol

#: The default of a potential that was not fitted together with a protocol.
_GENERAL_PROTOCOL = "standard"
#: Within an MD run, a packing melts only above these: with up to 70 mol% SiO2, and as pure silica.
_SILICA_FRACTIONS, _MELTING_K = (0.7, 1.0), (2000, 3000)
_SHORTEST_MELT_PS = 2


class Conditions(NamedTuple):
    """What every result and every row of a dataset says about how it was made.

    Attributes
    ----------
    in_validated_range
        Whether the potential was compared with measurements on such a composition.
    protocol_differs_from_fit
        Whether the potential was fitted together with another protocol than this one.
    protocol_end_K, protocol_end_GPa
        Where the MD ended, before the relaxation to 0 K and 0 GPa. The pressure is None if the
        volume was held fixed on the way to that temperature.
    """

    in_validated_range: bool
    protocol_differs_from_fit: bool
    protocol_end_K: float
    protocol_end_GPa: float | None


def conditions(potential: Potential, protocol: Protocol, units: Mapping[str, float]) -> Conditions:
    """The conditions of a glass with these amounts of oxides."""
    return Conditions(
        in_validated_range=not range_notes(potential, units),
        protocol_differs_from_fit=differs_from_fit(potential, protocol),
        protocol_end_K=round(protocol.segments[-1].end_K, 6),
        protocol_end_GPa=_end_GPa(protocol),
    )


def range_notes(potential: Potential, units: Mapping[str, float]) -> list[str]:
    """A sentence on why this glass is outside the validated range, or none if it is inside."""
    ranges = _validated_ranges(potential)
    if not ranges:
        return [f"potential '{potential.name}' does not say where it was validated"]
    nearest = min((each.departures(units) for each in ranges), key=len)
    if not nearest:
        return []
    return [f"outside the range on which '{potential.name}' was validated: {', '.join(nearest)}"]


def protocol_notes(
    potential: Potential, protocol: Protocol, units: Mapping[str, float]
) -> list[str]:
    """A sentence for each way in which the protocol makes this an unusual glass."""
    notes = []
    if differs_from_fit(potential, protocol):
        notes.append(
            f"potential '{potential.name}' was fitted with protocol '{potential.protocol}', and "
            f"its values hold for that one, not for '{protocol.name}'"
        )
    melt_ps = _time_molten_ps(protocol, melting_K(units))
    if melt_ps < _SHORTEST_MELT_PS:
        notes.append(f"it was molten for only {melt_ps:.2g} ps, too briefly to forget its packing")
    end_K = protocol.segments[-1].end_K
    if end_K > FREEZING_RANGE_K[0]:
        notes.append(
            f"the protocol ends at {end_K:.0f} K: the values are those of that state frozen at "
            f"once to 0 K, and neither a melt's nor a cooled glass's"
        )
    return notes


def check_melts(protocol: Protocol, units: Mapping[str, float]) -> None:
    """Raise an `InputError` unless the protocol is hot enough to melt a random packing."""
    hottest_K = max(max(segment.start_K, segment.end_K) for segment in protocol.segments)
    needed_K = melting_K(units)
    if hottest_K < needed_K - 1e-6:
        raise InputError(
            f"protocol '{protocol.name}' never melts this glass: it reaches {hottest_K:.0f} K, and "
            f"a random packing needs {needed_K:.0f} K at the very least. Begin with a stage like "
            "{ensemble: nvt, temperature_K: 5000, time_ps: 8}"
        )


def own_protocol(potential: Potential) -> Protocol:
    """The protocol that a potential's file names: a file beside it, or else a shipped one."""
    if potential.folder and (potential.folder / potential.protocol).is_file():
        return load_protocol(potential.folder / potential.protocol)
    if potential.protocol.lower() in _shipped_names("workflow/protocols"):
        return _shipped_protocol(potential.protocol.lower())
    raise InputError(
        f"potential '{potential.name}' names the protocol '{potential.protocol}', which is neither "
        f"a file beside it nor one of {', '.join(_shipped_names('workflow/protocols'))}"
    )


def differs_from_fit(potential: Potential, protocol: Protocol) -> bool:
    """Whether the potential has a protocol of its own, and this is another."""
    if potential.protocol == _GENERAL_PROTOCOL:
        return False
    try:
        return own_protocol(potential).identity() != protocol.identity()
    except InputError:
        # A stored potential has no files beside it, so the names have to tell.
        return Path(potential.protocol).stem != protocol.name


def melting_K(units: Mapping[str, float]) -> float:
    """Below this temperature, a random packing of these oxides stays what it is."""
    silica_fraction = units.get("SiO2", 0) / (math.fsum(units.values()) or 1)
    return float(np.interp(silica_fraction, _SILICA_FRACTIONS, _MELTING_K))


def _time_molten_ps(protocol: Protocol, above_K: float) -> float:
    time_ps = 0.0
    for segment in protocol.segments:
        coldest_K, hottest_K = sorted((segment.start_K, segment.end_K))
        if coldest_K >= above_K:
            time_ps += segment.time_ps
        elif hottest_K > above_K:
            time_ps += segment.time_ps * (hottest_K - above_K) / (hottest_K - coldest_K)
    return time_ps


def _end_GPa(protocol: Protocol) -> float | None:
    """The pressure of the last barostat, unless the temperature has changed since."""
    end_K = protocol.segments[-1].end_K
    for segment in reversed(protocol.segments):
        if not math.isclose(segment.end_K, end_K):
            break
        if segment.ensemble == "npt":
            return round(segment.end_GPa, 9) + 0.0  # adding zero turns -0.0 into 0.0
    return None


def _validated_ranges(potential: Potential) -> tuple[ValidatedRange, ...]:
    """Those of its file. Older runs stored none, and take those of the same shipped potential."""
    if potential.validated or potential.name not in _shipped_names("potentials"):
        return potential.validated
    shipped = _shipped_potential(potential.name)
    return shipped.validated if _parameters(shipped) == _parameters(potential) else ()


def _parameters(potential: Potential) -> list[Any]:
    names = ("revision", "cutoff_A", "switch_A", "species", "pairs", "wolf_coulomb", "boron_rule")
    return [getattr(potential, name) for name in (*names, "scale")]


@cache
def _shipped_names(folder: str) -> list[str]:
    return sorted(path.stem for path in (BUNDLED / folder).glob("*.yaml"))


# A dataset asks for the same few files once a row.
_shipped_potential = cache(load_potential)
_shipped_protocol = cache(load_protocol)
