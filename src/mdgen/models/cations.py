"""The size and the structural role of each cation of the ``teter`` potential."""

OXYGEN_RADIUS_A = 1.40
#: Shannon's radii, Acta Cryst. A32, 751 (1976): four-coordinated for Si, B, P and Al, else six.
RADII_A = {
    "SiO2": 0.26,
    "B2O3": 0.11,
    "P2O5": 0.17,
    "Al2O3": 0.39,
    "Li2O": 0.76,
    "Na2O": 1.02,
    "K2O": 1.38,
    "MgO": 0.72,
    "CaO": 1.00,
    "SrO": 1.18,
    "BaO": 1.35,
    "FeO": 0.78,
    "Y2O3": 0.90,
    "La2O3": 1.032,
    "Ce2O3": 1.01,
    "Nd2O3": 0.983,
    "Eu2O3": 0.947,
    "Er2O3": 0.89,
    "TiO2": 0.605,
    "ZrO2": 0.72,
    "Fe2O3": 0.645,
}
FORMERS = ("SiO2", "B2O3", "P2O5", "Al2O3")
ALKALIS = ("Li2O", "Na2O", "K2O")
DIVALENTS = ("MgO", "CaO", "SrO", "BaO", "FeO")
RARE_EARTHS = ("Y2O3", "La2O3", "Ce2O3", "Nd2O3", "Eu2O3", "Er2O3")
INTERMEDIATES = ("TiO2", "ZrO2", "Fe2O3")
