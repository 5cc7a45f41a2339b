"""A cheap model of one target's error, linear in the knobs near their present settings.

    error = centre(composition) + Σ slope_k(composition) × exposure_k × (setting_k - present_k)

Every trial so far teaches it, but those that were made far from the present settings count less.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats
from mdgen.fitting.config import DEFAULT_ATOMS
from mdgen.fitting.parameters import WHOLE, kind_of, knob_of, species_of, variable_of
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import OXYGEN, Potential
from mdgen.forcefield.trends import DERIVED_VARIABLES, NETWORK_OXIDES
from mdgen.learn.robust_regression import regress

#: At this squared distance from the present settings, a trial's variance counts double.
_LINEAR_WITHIN = 25.0
_VARIABLES = ("B2O3", "P2O5", "GeO2", "Al2O3", "modifiers")
_DRAWS = 20
#: The change in volume, in %, for a unit of a usual knob that acts on the whole glass.
_USUAL_SLOPE = 2.0


def exposure(knob: str, cation_shares: Mapping[str, float], potential: Potential) -> float:
    """How much of a glass a knob acts on, from 0 to 1.

    `cation_shares` is keyed by oxide.
    """
    names = species_of(knob)
    if names in ([OXYGEN], [WHOLE]):
        return 1.0
    shares = [cation_shares.get(str(potential.species[name].oxide), 0.0) for name in names]
    return math.prod(shares) * len(set(names))  # two unlike cations meet in either order


class TrialArrays(NamedTuple):
    """What a surrogate knows of some trials. Every array has a row for each."""

    oxides: list[str]
    knobs: list[str]
    #: (trials, oxides) and (trials, knobs).
    cation_shares: Floats
    exposures: Floats
    #: (knobs,) as `measure_sensitivities` gives them.
    sensitivities: Floats
    #: (trials, knobs) settings less the present ones.
    offsets: Floats
    variables: dict[str, Floats]
    atoms: Floats

    def rows(self, chosen: np.ndarray) -> TrialArrays:
        """Those of some trials."""
        return self._replace(
            cation_shares=self.cation_shares[chosen],
            exposures=self.exposures[chosen],
            offsets=self.offsets[chosen],
            variables={name: values[chosen] for name, values in self.variables.items()},
            atoms=self.atoms[chosen],
        )


def tabulate(
    trials: Sequence[Trial],
    potential: Potential,
    parameters: Mapping[str, float],
    sensitivities: Mapping[str, float],
) -> TrialArrays:
    """The trials as arrays, seen from these parameters."""
    oxides = list(potential.species_of_oxide)
    knobs = sorted({knob_of(name) for name in parameters})
    names = {*oxides, *_VARIABLES, *DERIVED_VARIABLES}
    variables = {name: np.array([t.variables.get(name, 0.0) for t in trials]) for name in names}
    offsets = np.array([[trial.settings.get(knob, 0.0) for knob in knobs] for trial in trials])
    for name, value in parameters.items():
        variable = variable_of(name)
        offsets[:, knobs.index(knob_of(name))] -= value * (variables[variable] if variable else 1)
    return TrialArrays(
        oxides,
        knobs,
        np.array([[trial.cation_shares.get(oxide, 0.0) for oxide in oxides] for trial in trials]),
        np.array(
            [[exposure(k, trial.cation_shares, potential) for k in knobs] for trial in trials]
        ),
        np.array([sensitivities.get(knob, 1.0) for knob in knobs]),
        offsets,
        variables,
        np.array([trial.atoms for trial in trials], dtype=float),
    )


class Estimate(NamedTuple):
    """A target's error in each glass at the present settings, and how it changes with each knob.

    Attributes
    ----------
    errors
        (glasses,)
    slopes
        (glasses, knobs)
    slope_doubts
        (draws, glasses, knobs) random draws of how far off the slopes may be.
    noise
        The scatter of one trial about the surrogate.
    """

    errors: Floats
    slopes: Floats
    slope_doubts: Floats
    noise: float


class _SlopeTerm(NamedTuple):
    """One coefficient's part in the slopes: `shape`, (glasses, len(knobs)), for those `knobs`."""

    group: str
    knobs: list[int]
    shape: Floats


def estimate(
    glasses: TrialArrays,
    errors: Floats,
    relative_noise: Floats,
    known_slopes: Floats,
    potential: Potential,
    ion: str | None,
    random: np.random.Generator,
) -> Estimate:
    """Fit the surrogate to the `errors` of these trials.

    `ion` is the species whose own surroundings the target describes, if it is such a target.
    `known_slopes`, (glasses, knobs), are those that need no learning.
    """
    centre, centre_groups = _centre_terms(glasses, per_oxide=ion is None)
    terms = _slope_terms(glasses, potential, ion)
    moves = [(term.shape * glasses.offsets[:, term.knobs]).sum(axis=1) for term in terms]
    squared_distances = (glasses.exposures * (glasses.sensitivities * glasses.offsets) ** 2).sum(
        axis=1
    )
    far = squared_distances / _LINEAR_WITHIN
    # Curvature and a small box both shift the mean error. Neither is there in the final glass.
    biases = [np.minimum(far, 2), (DEFAULT_ATOMS / glasses.atoms - 1) / 3]
    design = np.column_stack([centre, *moves, *biases])
    groups = [*centre_groups, *(term.group for term in terms), "bias", "bias"]
    unexplained = errors - (known_slopes * glasses.offsets).sum(axis=1)
    posterior = regress(design, unexplained, relative_noise * (1 + far**2), groups)

    doubts = posterior.root @ random.standard_normal((len(groups), _DRAWS))
    coefficients = np.column_stack([posterior.mean, doubts])[centre.shape[1] : -len(biases)]
    slopes = np.zeros((1 + _DRAWS, *glasses.offsets.shape))
    for term, each in zip(terms, coefficients, strict=True):
        slopes[:, :, term.knobs] += each[:, None, None] * term.shape
    at_centre = centre @ posterior.mean[: centre.shape[1]]
    return Estimate(at_centre, known_slopes + slopes[0], slopes[1:], posterior.noise)


def measure_sensitivities(glasses: TrialArrays, slopes: Floats) -> dict[str, float]:
    """How many times as strongly as a usual knob each one acts on the volume, at least 1.

    Boron's coordination, for one, tips over with a slight change. Such a knob is varied less,
    moves less in a step, and makes old trials stale sooner.
    """
    squared_exposures = (glasses.exposures**2).sum(axis=0) + 1e-9
    per_exposure = np.sqrt((slopes**2).sum(axis=0) / squared_exposures)
    ratios = np.clip(per_exposure / _USUAL_SLOPE, 1, 6).round(2)
    return dict(zip(glasses.knobs, ratios.tolist(), strict=True))


def _centred_variables(glasses: TrialArrays) -> list[Floats]:
    """Each spans about 1, and is zero in a typical silicate."""
    centres = {"modifiers": 0.3}
    return [2 * (glasses.variables[name] - centres.get(name, 0)) for name in _VARIABLES]


def _centre_terms(glasses: TrialArrays, *, per_oxide: bool) -> tuple[Floats, list[str]]:
    """A polynomial in the composition, as columns with the group of each."""
    variables, network = _centred_variables(glasses), glasses.variables
    constant, purity = np.ones(len(glasses.atoms)), 1 - network["dilution"]
    shared: list[Floats] = [constant, *variables, purity]
    shared += [network["n4"], network["n4_divalent"]]
    products: list[Floats] = [a * b for i, a in enumerate(variables) for b in variables[i:]]
    products += [each * variables[-1] ** 2 for each in variables]
    products += [variables[0] ** 3, variables[1] ** 3]
    boron = np.sqrt(variables[0])  # most of its effect comes with the first 20 mol%
    products += [boron, boron * network["n4"], boron * network["n4_divalent"]]
    shares = list(3 * glasses.cation_shares.T)
    columns: dict[str, list[Floats]] = {"shared": shared, "products": products, "oxides": shares}
    if per_oxide:
        columns["oxide squares"] = [x * x / 2 for x in shares]
        # Each network has a prior of its own, because phosphates can be far more wrong than others.
        for name, variable in zip(_VARIABLES, variables, strict=True):
            columns[f"oxides times {name}"] = [x * variable for x in shares]
    kept = [(group, each) for group, some in columns.items() for each in some if each.any()]
    return np.column_stack([each for _, each in kept]), [group for group, _ in kept]


def _slope_terms(glasses: TrialArrays, potential: Potential, ion: str | None) -> list[_SlopeTerm]:
    """A slope is what like knobs share, plus its own part; both may vary with the composition."""
    variables = [each[:, None] for each in _centred_variables(glasses) if each.any()]
    impacts: Floats = glasses.exposures * glasses.sensitivities
    terms, of_modifiers = [], dict[str, list[int]]()
    for index, knob in enumerate(glasses.knobs):
        shape, names = impacts[:, [index]], species_of(knob)
        if names == [WHOLE] or not shape.any():
            continue
        oxide = potential.species[names[0]].oxide
        is_modifier = len(names) == 1 and oxide not in (None, *NETWORK_OXIDES)
        if is_modifier:
            of_modifiers.setdefault(kind_of(knob), []).append(index)
        if names == [ion]:  # an ion feels its own term in full, however few of it there are
            group, shape = "own", np.ones_like(shape)
        elif ion and is_modifier:
            continue
        else:
            group = "modifier" if is_modifier else "network"
        terms.append(_SlopeTerm(group, [index], shape))
        if ion is None or group == "own" or names == [OXYGEN]:
            varying = [shape * each for each in variables]
            terms += [_SlopeTerm(f"{group}, varying", [index], x) for x in varying if x.any()]
    for indices in of_modifiers.values():
        shape = glasses.exposures[:, indices]
        terms.append(_SlopeTerm("modifiers", indices, shape))
        terms += [_SlopeTerm("modifiers, varying", indices, shape * each) for each in variables]
    return terms
