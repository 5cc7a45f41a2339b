"""A Gaussian process for the refractive index, as plain arrays that predict with NumPy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdgen.constants import Floats, Integers

#: SciGlass's three columns of indices: the short name, and the wavelengths. nd should mean
#: 0.589 µm, but most of these glasses are opaque there, and the column holds infrared values too.
BANDS = {"infrared": "above 1 µm", "near": "0.6 to 1 µm", "nd": "mixed (SciGlass's nd)"}
ND = list(BANDS).index("nd")
#: The terms of the covariance, in the order of `IndexProcess.variances`.
TERMS = ("linear", "smooth", "local", "band", "dispersion")


@dataclass(frozen=True, eq=False)
class IndexProcess:
    """ln n as a function of composition and band.

    With x the atomic fractions, z = x `descriptors` their means of element properties, M the
    Matérn 3/2 function and δ one within a band, the covariance is the sum of `TERMS`::

        v₁ (z·z' + x·x') + v₂ M(|z − z'|; l) + v₃ M(|√x − √x'|; λ) + δ (v₄ + v₅ M(|z − z'|; l))

    Attributes
    ----------
    descriptors
        Standardised element properties, shape (elements, properties).
    lengths
        l for each property, and then λ.
    variances
        v₁ to v₅.
    fractions, bands, publications, log_indices
        The measurements: shape (points, elements), and (points,) for the rest.
    offset_variances, noise_variances
        For each point: of the error that it shares with its publication and band, and of its own.
    scatter_variances, std_scales
        For each band: the variance of a new measurement about the true ln n, and the factor on
        the deviation that makes ±1.96 of them hold 95% of the left-out publications' points.
    weights
        K⁻¹ (ln n − its mean), with K the `measured_covariance`.
    series_length, series_weights
        SciGlass's nd column mixes wavelengths, one series of glasses at a time. So in that band,
        Σ w exp(−|√x − √x'| / length) over the `distinct` glasses adds back what the process took
        for their errors.
    """

    descriptors: Floats
    lengths: Floats
    variances: Floats
    fractions: Floats
    bands: Integers
    publications: Integers
    log_indices: Floats
    offset_variances: Floats
    noise_variances: Floats
    scatter_variances: Floats
    std_scales: Floats
    weights: Floats
    series_length: float
    series_weights: Floats

    def predict(self, fractions: Floats, bands: Integers) -> tuple[Floats, Floats]:
        """The index, and the deviation of a new measurement from it. Shapes (glasses,)."""
        between = self.covariance(fractions, bands)
        log_indices = self.log_indices.mean() + between @ self.weights
        in_nd = bands == ND
        near = root_distances(fractions[in_nd], self.distinct[0])
        log_indices[in_nd] += np.exp(-near / self.series_length) @ self.series_weights
        indices = np.exp(log_indices)
        linear = ((fractions @ self.descriptors) ** 2).sum(axis=1) + (fractions**2).sum(axis=1)
        prior = self.variances[0] * linear + self.variances[1:].sum()
        variances = prior - np.einsum("ij,ij->i", between @ self.precision, between)
        deviations = np.sqrt(variances + self.scatter_variances[bands]) * self.std_scales[bands]
        return indices, indices * deviations

    def covariance(self, fractions: Floats, bands: Integers) -> Floats:
        """Between glasses and the measurements, without their errors: shape (glasses, points)."""
        distinct, place = self.distinct
        linear, smooth, local = self.kernels(fractions, distinct)[:3]
        shared = np.tensordot(self.variances[:3], (linear, smooth, local), 1)
        in_band = self.variances[3] + self.variances[4] * smooth
        return shared[:, place] + in_band[:, place] * (bands[:, None] == self.bands)

    def kernels(self, first: Floats, second: Floats) -> tuple[Floats, ...]:
        """The linear, smooth and local kernels, and the two scaled distances r in (1 + r) e⁻ʳ."""
        means = first @ self.descriptors, second @ self.descriptors
        far = distances(*(each / self.lengths[:-1] for each in means))
        near = root_distances(first, second) / self.lengths[-1]
        linear = means[0] @ means[1].T + first @ second.T
        return linear, (1 + far) * np.exp(-far), (1 + near) * np.exp(-near), far, near

    @cached_property
    def distinct(self) -> tuple[Floats, Integers]:
        """The measured compositions, and each point's place among them."""
        return np.unique(self.fractions, axis=0, return_inverse=True)

    @cached_property
    def sources(self) -> Integers:
        """A number for each pair of publication and band."""
        return np.unique(self.publications * len(BANDS) + self.bands, return_inverse=True)[1]

    def measured_covariance(self) -> Floats:
        """Between the measurements, with their errors."""
        errors = (self.sources[:, None] == self.sources) * self.offset_variances
        errors[np.diag_indices_from(errors)] += self.noise_variances
        return self.covariance(self.fractions, self.bands) + errors

    @cached_property
    def precision(self) -> Floats:
        """The inverse of `measured_covariance`: quicker to work out than to ship."""
        return np.linalg.inv(self.measured_covariance())


def root_distances(first: Floats, second: Floats) -> Floats:
    """|√x − √x'|, in which the first percent of an element counts for more than the fiftieth."""
    return distances(np.sqrt(first), np.sqrt(second))


def distances(first: Floats, second: Floats) -> Floats:
    """Euclidean, between every row of `first` and every row of `second`."""
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.sqrt(np.maximum(squares, 0))
