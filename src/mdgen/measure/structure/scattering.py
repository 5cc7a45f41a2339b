"""Partial, neutron and X-ray structure factors."""

from collections.abc import Sequence

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.measure.structure.radial import BIN_A, PairDistribution, shell_volumes_A3

Q_PER_A = np.arange(10, 501) / 20


def partial_structure_factors(pairs: PairDistribution, atoms: int) -> Floats:
    """The Faber-Ziman partial structure factors at `Q_PER_A`, of shape (kinds, kinds, q).

    S_ab(q) = 1 + ρ ∫ 4π r² (g_ab - 1) sinc(q r) sinc(π r / R) dr up to the range R of g, with
    sinc x = sin x / x. The last factor is Lorch's window, which trades the ripples of the cut for
    a resolution of about 5.4 / R.
    """
    bins = pairs.g.shape[2]
    r_A = (np.arange(bins) + 0.5) * BIN_A
    window = np.sinc(r_A / (bins * BIN_A))
    weights = atoms / pairs.volume_A3 * shell_volumes_A3(bins) * window
    phases = np.outer(r_A, Q_PER_A)
    return 1 + np.tensordot((pairs.g - 1) * weights, np.sin(phases) / phases, axes=1)


def total_structure_factors(
    partials: Floats, elements: Sequence[str], counts: Integers
) -> dict[str, Floats]:
    """``neutron`` and ``xray``: S(q) = Σ c_a c_b f_a f_b S_ab / (Σ c_a f_a)², which tends to 1.

    f is the coherent scattering length at natural abundance, or the neutral atom's form factor of
    Waasmaier and Kirfel (Acta Cryst A51, 416), both from periodictable. A probe is left out if
    those tables lack an element.
    """
    import periodictable

    table = [periodictable.elements.symbol(element) for element in elements]
    amplitudes = {}
    if all(entry.neutron.b_c is not None for entry in table):
        amplitudes["neutron"] = [np.full(len(Q_PER_A), entry.neutron.b_c) for entry in table]
    if all(entry.number <= periodictable.Cf.number for entry in table):
        amplitudes["xray"] = [entry.xray.f0(Q_PER_A) for entry in table]
    totals = {}
    for probe, each in amplitudes.items():
        weights = counts[:, None] * np.array(each)
        weights /= weights.sum(axis=0)
        totals[probe] = np.einsum("aq,bq,abq->q", weights, weights, partials)
    return totals
