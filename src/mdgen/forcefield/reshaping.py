"""Changes the shape of a pair term while its force at contact stays the same.

A file's own parameters are poor ones to fit, because each of them moves the bond length too.
Every form is a repulsion less an attraction, so these two changes are defined for all of them.
"""

import math

from mdgen.forcefield.buckingham import Buckingham
from mdgen.forcefield.forms import Morse, PairForm, WalledBuckingham

#: A Morse term with a higher ratio of repulsion to attraction would have its minimum out of range.
_LARGEST_MORSE_RATIO = 30.0


def reshaped(term: PairForm, contact_A: float, *, hardness: float, attraction: float) -> PairForm:
    """The term with a steeper or softer repulsion, and a deeper or shallower attraction.

    Parameters
    ----------
    contact_A
        The distance at which the force is kept. The walls of r^-12 and r^-24 are left alone.
    hardness
        Multiplies the rate at which the repulsion decays.
    attraction
        Multiplies the attractive force at contact. The repulsion makes up the difference.
    """
    if isinstance(term, Morse):
        return _reshaped_morse(term, contact_A, hardness, attraction)
    decay_per_A = 1 / term.rho_A if isinstance(term, Buckingham) else term.B_per_A
    push_eV_A = term.A_eV * decay_per_A * math.exp(-decay_per_A * contact_A)
    pull_eV_A = 6 * term.C_eV_A6 / contact_A**7
    push_eV_A = _balancing_push(push_eV_A, pull_eV_A, attraction)
    decay_per_A *= hardness
    height_eV = push_eV_A / decay_per_A * math.exp(decay_per_A * contact_A)
    dispersion = term.C_eV_A6 * attraction
    if isinstance(term, Buckingham):
        return Buckingham(A_eV=height_eV, rho_A=1 / decay_per_A, C_eV_A6=dispersion)
    return WalledBuckingham(
        A_eV=height_eV, B_per_A=decay_per_A, C_eV_A6=dispersion, D_eV_A24=term.D_eV_A24
    )


def _reshaped_morse(term: Morse, contact_A: float, hardness: float, attraction: float) -> Morse:
    """With e = exp(-a (r - r0)), the repulsive force is 2 D a e² and the attractive one 2 D a e."""
    ratio = math.exp(-term.a_per_A * (contact_A - term.r0_A))
    pull_eV_A = 2 * term.D_eV * term.a_per_A * ratio
    if pull_eV_A == 0:  # only the wall is left
        return term
    net_eV_A = pull_eV_A * (ratio - 1)
    attraction = max(attraction, net_eV_A / (_LARGEST_MORSE_RATIO - 1) / pull_eV_A)
    push_eV_A = _balancing_push(pull_eV_A * ratio, pull_eV_A, attraction)
    pull_eV_A *= attraction
    ratio, a_per_A = push_eV_A / pull_eV_A, term.a_per_A * hardness
    return Morse(
        D_eV=pull_eV_A / (2 * a_per_A * ratio),
        a_per_A=a_per_A,
        r0_A=contact_A + math.log(ratio) / a_per_A,
        C_eV_A12=term.C_eV_A12,
    )


def _balancing_push(push_eV_A: float, pull_eV_A: float, attraction: float) -> float:
    """Where the term attracts at contact, a weaker pull could otherwise leave no repulsion."""
    return max(push_eV_A + (attraction - 1) * pull_eV_A, 0.1 * push_eV_A)
