"""Between symmetric 3 × 3 tensors and six numbers in the order xx, yy, zz, yz, xz, xy."""

import numpy as np

from mdgen.constants import Floats

#: The place of each of a tensor's nine entries among the six numbers.
_PLACE_OF_ENTRY = np.array([[0, 5, 4], [5, 1, 3], [4, 3, 2]])
#: The row and the column of each of the six numbers in the tensor.
_ROWS, _COLUMNS = [0, 1, 2, 1, 0, 0], [0, 1, 2, 2, 2, 1]


def stress_tensor(stress: Floats) -> Floats:
    """The (3, 3) tensor of six stresses."""
    return stress[_PLACE_OF_ENTRY]


def stress_vector(tensor: Floats) -> Floats:
    """The six stresses of the symmetric part of a (3, 3) tensor."""
    return (tensor + tensor.T)[_ROWS, _COLUMNS] / 2


def deformation(strain: Floats) -> Floats:
    """The (3, 3) matrix that applies six strains: the identity plus the strain tensor.

    The three shears are engineering strains, which are twice the tensor's entries.
    """
    halve_the_shears = (1 + np.eye(3)) / 2
    return np.eye(3) + strain[_PLACE_OF_ENTRY] * halve_the_shears
