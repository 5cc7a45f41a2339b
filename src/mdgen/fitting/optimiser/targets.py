"""How far a simulated glass is from what it should be."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.fitting.ions import bond_length_A, usual_coordination
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import Potential

#: Boxes of this many atoms, and this many of an ion, have a `relative_noise` of about 1.
_TYPICAL_ATOMS, _TYPICAL_IONS = 1000, 60
#: Structure is a guard against wrong reasons, and counts for less than what users ask for.
_STRUCTURE_WEIGHT = 0.4
#: A melt that swells more than this by 3000 K, in the logarithm, boils in slower protocols.
_LARGEST_SWELLING = 0.36
_TIGHTLY_BOUND = ("SiO2", "B2O3", "P2O5", "Al2O3", "GeO2")


class Miss(NamedTuple):
    """One comparison. It adds weight × max(0, |error| - allowed)² to the loss.

    Attributes
    ----------
    target
        What is compared, like ``volume`` or ``Si:bond``.
    error, allowed
        In units of the error that matters for this target.
    relative_noise
        The variance of `error` between seeds, beside that of other glasses.
    per_length, per_energy
        The change of `error` with the logarithm of the potential's scale of length, or of energy.
    """

    target: str
    error: float
    allowed: float
    weight: float
    relative_noise: float
    per_length: float = 0.0
    per_energy: float = 0.0


def misses(
    trial: Trial, potential: Potential, coordination: Mapping[str, tuple[float, float]]
) -> list[Miss]:
    """Every comparison that a successful trial allows.

    `coordination` replaces `usual_coordination` for some oxides.
    """
    found = list(_property_misses(trial))
    for oxide in trial.units:
        wanted = coordination.get(oxide) or usual_coordination(oxide)
        found += _structure_misses(trial, oxide, potential.species_of_oxide[oxide], wanted)
    return found


def _is_silica_rich(trial: Trial) -> bool:
    return trial.variables.get("SiO2", 0) >= 0.45


def _property_misses(trial: Trial) -> Iterator[Miss]:
    simulated, measured = trial.simulated, trial.measured
    weight = 1.0 if _is_silica_rich(trial) else 0.4
    noise = 0.5 + 0.5 * _TYPICAL_ATOMS / trial.atoms  # half is the measurement's
    noise *= 1 + 3 * trial.variables.get("B2O3", 0) + 2 * trial.variables.get("P2O5", 0)

    def log_ratio(name: str) -> float:
        return math.log(simulated[name] / measured[name])

    if "volume_A3" in measured:
        yield Miss("volume", log_ratio("volume_A3") / 0.01, 0, weight, noise, 3 / 0.01)
    if moduli := [name for name in ("young_GPa", "shear_GPa") if name in measured]:
        error = sum(map(log_ratio, moduli)) / len(moduli)
        yield Miss("stiffness", error / 0.035, 0, weight, noise, -3 / 0.035, 1 / 0.035)
    if "poisson" in measured:
        yield Miss("poisson", (simulated["poisson"] - measured["poisson"]) / 0.02, 0, weight, noise)
    if "melt_volume_A3" in measured and "melt_volume_A3" in simulated:
        yield Miss("melt volume", log_ratio("melt_volume_A3") / 0.03, 0.5, weight, noise, 3 / 0.03)
    if "hot_volume_A3" in simulated:
        swelling = math.log(simulated["hot_volume_A3"] / simulated["volume_A3"])
        yield Miss("swelling", swelling / 0.08, _LARGEST_SWELLING / 0.08, _STRUCTURE_WEIGHT, noise)


def _structure_misses(
    trial: Trial, oxide: str, name: str, wanted: tuple[float, float]
) -> Iterator[Miss]:
    simulated, (fewest, most) = trial.simulated, wanted
    ions = trial.units[oxide] * parse_oxide(oxide).cations
    noise = 0.3 + _TYPICAL_IONS / ions
    weight = _STRUCTURE_WEIGHT * min(1, ions / trial.atoms * 30)  # a trace says little

    def outside(target: str, value: float, low: float, high: float, matters: float) -> Miss:
        error, allowed = (value - (low + high) / 2) / matters, (high - low) / 2 / matters
        return Miss(f"{name}:{target}", error, allowed, weight, noise)

    found = simulated[f"{name}:coordination"]
    tight = oxide in _TIGHTLY_BOUND
    # Among phosphate and borate groups, a former of the others may take more bonds.
    free_to_rise = oxide in ("Al2O3", "GeO2") and not _is_silica_rich(trial)
    most = 6 if free_to_rise else most
    expected_A = bond_length_A(oxide, min(max(found, fewest), most))
    slack_A, matters_A = (0.008, 0.012) if tight else (0.06, 0.05)
    bond = outside("bond", simulated[f"{name}:bond_A"] - expected_A, -slack_A, slack_A, matters_A)
    yield bond._replace(per_length=expected_A / matters_A)

    if (defects := simulated.get(f"{name}:not_fourfold")) is not None:
        # The root evens out the noise of a rare count. 0.06 is one atom in 280.
        yield outside("fourfold", math.sqrt(defects), -0.06, 0.06, 0.04)
    elif oxide == "B2O3" and _follows_the_boron_rule(trial):
        yield outside("n4", found - 3 - trial.variables["n4"], -0.02, 0.02, 0.04)
    elif not free_to_rise:
        yield outside("coordination", found, fewest, most, 0.15 if tight else 0.8)

    if "Si:angle_deg" in simulated and oxide == "SiO2" and _is_silica_rich(trial):
        # Diffraction and NMR put silica's mean at 144 to 151°, and modifiers lower it.
        lowest_deg = 146 - 30 * (1 - trial.variables["SiO2"])
        yield outside("angle", simulated["Si:angle_deg"], lowest_deg, 151, 3)


def _follows_the_boron_rule(trial: Trial) -> bool:
    """The rule was drawn from NMR on alkali borates and borosilicates, and holds for those."""
    return all(
        oxide in ("SiO2", "B2O3") or parse_oxide(oxide).valence == 1 for oxide in trial.units
    )
