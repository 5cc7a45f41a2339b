"""Glass compositions, and the whole formula units that build them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

from mdgen.chemistry.notation import read_amounts
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError

MAX_ATOMS = 1_000_000
#: Amounts must sum to 100, or to 1, within this share.
TOTAL_TOLERANCE = 0.01
#: Rounding to whole units may move an oxide by this mole fraction, and by half of its own amount.
MAX_ROUNDING = 0.02
_DECIMALS = 12  # 70/100, 0.7 and 490/700 must be one composition


class Composition(Mapping[str, float]):
    """Mole fractions by oxide formula: largest first, then by name, with no zeros.

    Immutable and hashable. The constructor normalises trusted molar amounts with canonical
    formulas; anything a user wrote goes through `parse_composition` or `from_amounts`.
    """

    __slots__ = ("_fractions",)

    def __init__(self, moles: Mapping[str, float]) -> None:
        total = math.fsum(moles.values())
        fractions = {oxide: round(float(n) / total, _DECIMALS) for oxide, n in moles.items()}
        ordered = sorted(fractions.items(), key=lambda item: (-item[1], item[0]))
        self._fractions = {oxide: fraction for oxide, fraction in ordered if fraction > 0}

    @classmethod
    def from_amounts(cls, amounts: Mapping[str, Any], wt: bool = False) -> Composition:
        """From percentages or fractions: molar, or by weight if `wt`."""
        return _checked(amounts.items(), wt)

    @classmethod
    def from_formula_units(cls, units: Mapping[str, float]) -> Composition:
        """The composition of a box that holds these formula units."""
        return cls({parse_oxide(oxide).formula: count for oxide, count in units.items()})

    @property
    def label(self) -> str:
        """Mol% to four figures, as in ``70SiO2-20Na2O-10CaO``. Safe in a path."""
        if len(self) == 1:
            return next(iter(self))
        return "-".join(
            f"{Decimal(f'{100 * x:.4g}'):f}{oxide}" for oxide, x in self._fractions.items()
        )

    def __getitem__(self, oxide: str) -> float:
        return self._fractions[oxide]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fractions)

    def __len__(self) -> int:
        return len(self._fractions)

    def __hash__(self) -> int:
        return hash(tuple(self._fractions.items()))

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"Composition({self._fractions})"


def parse_composition(written: str | Mapping[str, Any], wt: bool = False) -> Composition:
    """Read ``"70SiO2-20Na2O-10CaO"`` or ``{"SiO2": 70, "Na2O": 20, "CaO": 10}``.

    Parameters
    ----------
    written
        Percentages or fractions. A `Composition` is returned as it is.
    wt
        The amounts are by weight. Text may also say so itself, with ``wt%``.

    Raises
    ------
    InputError
        For an unknown or repeated oxide, a negative amount, a wrong total or ambiguous text.
    """
    if isinstance(written, Composition):
        return written
    try:
        if isinstance(written, Mapping):
            return Composition.from_amounts(written, wt)
        if not isinstance(written, str):
            raise InputError("write it like 70SiO2-20Na2O-10CaO")
        amounts, says_wt = read_amounts(written)
        if wt and says_wt is False:
            raise InputError("it says mol%, but wt% was asked for")
        return _checked(amounts, wt or bool(says_wt))
    except InputError as error:
        raise InputError(f"composition '{str(written)[:200]}': {error}") from None


def system_name(oxides: Iterable[str]) -> str:
    """The chemical system of a glass of these oxides, in alphabetical order: ``CaO-Na2O-SiO2``."""
    return "-".join(sorted(oxides))


def is_whole(total: Any) -> Any:
    """Whether a total of amounts, or each in an array of totals, is near enough to 1 or 100."""
    most = TOTAL_TOLERANCE + 1e-9
    return (abs(total - 1) <= most) | (abs(total / 100 - 1) <= most)


def check_total(total: float) -> None:
    """Raise an `InputError` unless a total of amounts `is_whole`."""
    if not is_whole(total):
        raise InputError(f"the amounts total {total:g}, but must total 100 (or 1 as fractions)")


def checked_amount(name: str, value: Any) -> float:
    """`value` as an amount of `name`, or an `InputError` if it is negative or no number."""
    try:
        amount = math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        amount = math.nan
    if not math.isfinite(amount):
        raise InputError(f"the amount of {name} is not a number: {value!r}")
    if amount < 0:
        raise InputError(f"{name} has a negative amount, {amount:g}")
    return amount


def _checked(written: Iterable[tuple[str, Any]], wt: bool) -> Composition:
    amounts: dict[str, float] = {}
    for name, value in written:
        oxide = parse_oxide(name).formula
        if oxide in amounts:
            raise InputError(f"{oxide} is given twice")
        amounts[oxide] = checked_amount(oxide, value)
    check_total(sum(amounts.values()))
    if wt:
        amounts = {name: x / parse_oxide(name).molar_mass_g_mol for name, x in amounts.items()}
    return Composition(amounts)


def formula_units(composition: Composition, atoms: int) -> dict[str, int]:
    """Whole formula units for a box of at least `atoms` atoms, which is therefore neutral.

    The composition is exact if that takes few extra atoms: 90 or 5%, whichever is more, but never
    over 15%. From 600 atoms up that covers any 5 mol% grid. Otherwise the box is the smallest
    that reaches `atoms`, shared out by largest remainders. Integer arithmetic makes the result
    the same on every machine.

    Raises
    ------
    InputError
        If rounding would move an oxide by over 2 mol% or by over half of its amount.
    """
    if not isinstance(atoms, Integral) or not 1 <= atoms <= MAX_ATOMS:
        raise InputError(f"atoms must be a whole number from 1 to {MAX_ATOMS:,}, not {atoms}")
    atoms = int(atoms)
    sizes = [parse_oxide(oxide).atoms for oxide in composition]
    weights = [round(fraction * 10**_DECIMALS) for fraction in composition.values()]
    counts = _exact_counts(weights, sizes, atoms) or _rounded_counts(weights, sizes, atoms)
    for (oxide, wanted), count in zip(composition.items(), counts, strict=True):
        built = count / sum(counts)
        if abs(built - wanted) > min(MAX_ROUNDING, wanted / 2):
            # Rounding moves a count by less than one, so this many formula units always do.
            tightest = min(MAX_ROUNDING, min(composition.values()) / 2)
            units = 1 / tightest + len(sizes)
            needed_atoms = units * _dot(weights, sizes) / sum(weights)
            enough = math.ceil(needed_atoms / 50) * 50
            raise InputError(
                f"a box of {atoms} atoms is too small for {composition.label}: it would hold "
                f"{100 * built:.3g} mol% {oxide}, not {100 * wanted:.3g}; {enough} atoms would do"
            )
    return dict(zip(composition, counts, strict=True))


def _dot(counts: list[int], sizes: list[int]) -> int:
    return sum(count * size for count, size in zip(counts, sizes, strict=True))


def _exact_counts(weights: list[int], sizes: list[int], atoms: int) -> list[int] | None:
    """A multiple of the smallest box with exactly this composition, if one is near `atoms`.

    `weights` are the mole fractions as whole numbers, and `sizes` the atoms in each formula unit.
    """
    scale = 10**_DECIMALS
    most_atoms = atoms + min(15 * atoms // 100, max(90, atoms // 20))
    # The smallest exact box has as many formula units as the fractions' common denominator.
    period = 1
    for weight in weights:
        ratio = Fraction(weight, scale).limit_denominator(most_atoms)
        period = math.lcm(period, ratio.denominator)
        if period > most_atoms or abs(ratio * scale - weight) > 1:
            return None
    smallest = [(weight * period + scale // 2) // scale for weight in weights]  # to the nearest
    repeats = math.ceil(Fraction(atoms, _dot(smallest, sizes)))
    counts = [count * repeats for count in smallest]
    return counts if _dot(counts, sizes) <= most_atoms else None


def _rounded_counts(weights: list[int], sizes: list[int], atoms: int) -> list[int]:
    """The fewest formula units that reach `atoms`, shared out by largest remainders.

    Each oxide gets its share rounded down, and the units left over go to those that lost most.
    """
    whole = sum(weights)
    total = max(1, atoms * whole // _dot(weights, sizes))
    while True:
        counts = [weight * total // whole for weight in weights]
        by_remainder = sorted(range(len(weights)), key=lambda i: -(weights[i] * total % whole))
        for index in by_remainder[: total - sum(counts)]:
            counts[index] += 1
        if _dot(counts, sizes) >= atoms:
            return counts
        total += 1
