"""Physical constants and conversions. mdgen works in eV, Å, e and amu, as LAMMPS's `metal` does."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]

COULOMB_EV_A = 14.399645  # LAMMPS's value of e² / (4π ε0)
BOLTZMANN_EV_K = 8.617343e-5
GPA_PER_EV_A3 = 160.21765
BAR_PER_GPA = 1e4
G_CM3_PER_AMU_A3 = 1.66053907
EV_PER_AMU_A2_PS2 = 1.0364269e-4
