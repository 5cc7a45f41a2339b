"""The one table of a glass's properties: their keys, units, names and bounds.

The command line, the models, the dataset and the report all read `PROPERTIES`. To teach the
model ``calibrated`` another property, add a row and run ``python scripts/retrain.py calibrated``.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Conversion:
    """Takes values from another unit to mdgen's: ``factor * value + offset``."""

    factor: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Any) -> Any:
        return self.factor * values + self.offset


@dataclass(frozen=True, eq=False)
class Unit:
    """A unit that mdgen works in, and the others in which a user's table may give the same thing.

    Attributes
    ----------
    symbol
        As it is printed. It is empty for a pure number.
    spellings
        Each unit that a heading may end in, in lower case and with only its letters and digits.
        The empty spelling says what a heading without a unit means. Where that would be a
        guess, as between °C and K, it is left out.
    advice
        What to write, for a user whose heading has an unknown unit.
    """

    symbol: str
    spellings: Mapping[str, Conversion]
    advice: str


_PSI_GPA = 6.894757e-6
G_CM3 = Unit(
    "g/cm³",
    {
        **dict.fromkeys(["", "gcm3", "gcc", "gml", "kgdm3", "kgl"], Conversion()),
        "kgm3": Conversion(1e-3),
        "lbin3": Conversion(27.6799),
    },
    advice="g/cm3 or kg/m3",
)
GPA = Unit(
    "GPa",
    {
        **dict.fromkeys(["", "gpa", "knmm2", "103nmm2", "gnm2"], Conversion()),
        **dict.fromkeys(["mpa", "nmm2"], Conversion(1e-3)),
        "kpa": Conversion(1e-6),
        "pa": Conversion(1e-9),
        "kbar": Conversion(0.1),
        "mbar": Conversion(100),
        "kgfmm2": Conversion(9.80665e-3),
        "psi": Conversion(_PSI_GPA),
        "ksi": Conversion(1e3 * _PSI_GPA),
        "mpsi": Conversion(1e6 * _PSI_GPA),
    },
    advice="GPa or MPa",
)
NO_UNIT = Unit("", {"": Conversion()}, advice="none")


@dataclass(frozen=True)
class SciGlassColumn:
    """The column of SciGlass that holds a property, and the conversion from that column's unit."""

    name: str
    conversion: Conversion = Conversion()


@dataclass(frozen=True, eq=False, kw_only=True)
class Property:
    """One row of `PROPERTIES`.

    Attributes
    ----------
    key
        Its name in JSON, tables and stored files, which ends in its unit.
    label
        Its name for people.
    decimals
        How many decimals a value is shown with.
    short_names
        What a user may type for it in an option, in lower case. Messages give the first.
    headings
        A regular expression for the whole heading of its column in a user's table. It is
        matched without the unit, in lower case, and with only the letters and digits.
    bounds
        Every glass lies strictly between these, so a measurement outside them is a mistake.
    sciglass
        Where SciGlass has it. With this, the extract gets a column for it, and the model
        ``calibrated`` learns it when it is next trained. What is learned is its logarithm, so
        it must be positive.
    """

    key: str
    label: str
    unit: Unit
    decimals: int
    short_names: tuple[str, ...]
    headings: str
    bounds: tuple[float, float] = (0, math.inf)
    sciglass: SciGlassColumn | None = None

    @property
    def label_with_unit(self) -> str:
        """Such as ``Density, g/cm³``, for an axis or the head of a column."""
        return f"{self.label}, {self.unit.symbol}" if self.unit.symbol else self.label


_MODULUS = "(?:modul(?:us|e)?|mod)"
_ROWS = (
    Property(
        key="density_g_cm3",
        label="Density",
        unit=G_CM3,
        decimals=3,
        short_names=("density", "rho"),
        headings="(?:bulk|mass|glass)?(?:densit[ye]|dens|dichte)|rho|ρ|d|specificgravity|sg",
        sciglass=SciGlassColumn("DENSITY"),
    ),
    Property(
        key="bulk_GPa",
        label="Bulk modulus",
        unit=GPA,
        decimals=1,
        short_names=("bulk", "k"),
        headings=f"(?:bulk|compression|k){_MODULUS}?|b",
    ),
    Property(
        key="shear_GPa",
        label="Shear modulus",
        unit=GPA,
        decimals=1,
        short_names=("shear", "g"),
        headings=f"(?:shear|rigidity|schub|g){_MODULUS}?|{_MODULUS}ofrigidity",
        sciglass=SciGlassColumn("MOD_SDV"),
    ),
    Property(
        key="young_GPa",
        label="Young's modulus",
        unit=GPA,
        decimals=1,
        short_names=("young", "e"),
        headings=f"(?:youngs?|elastic|elasticity|e){_MODULUS}?|{_MODULUS}ofelasticity|ym",
        sciglass=SciGlassColumn("MOD_UNG"),
    ),
    Property(
        key="poisson",
        label="Poisson's ratio",
        unit=NO_UNIT,
        decimals=3,
        short_names=("poisson", "nu"),
        headings="poissons?(?:ratio|coefficient|number|zahl)?|nu|ν",
        bounds=(0, 0.5),
    ),
)
#: Every property by its key, in the order in which results list them.
PROPERTIES = {row.key: row for row in _ROWS}

#: The three that a simulation measures, and that the models trained on simulations learn.
SIMULATED = ("density_g_cm3", "bulk_GPa", "shear_GPa")
#: Those three, and the two that follow from them. Every run and every model of oxides has these.
MECHANICAL = (*SIMULATED, "young_GPa", "poisson")


def range_key(key: str) -> str:
    """The column that says whether a prediction of this property is in the training range.

    Density and the moduli share one such column. Any other property has its own, since it was
    measured on other glasses.
    """
    return "in_training_range" if key in MECHANICAL else f"{key}_in_training_range"
