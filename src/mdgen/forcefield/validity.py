"""The compositions on which a potential has been compared with measurements."""

import math
from collections.abc import Mapping

from pydantic import Field, field_validator

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.schema import StrictModel

#: A box holds whole formula units, so a glass that was asked for on a bound may lie just past it.
_ROUNDING_MOL_PERCENT = 0.5


class ValidatedRange(StrictModel):
    """A family of glasses on which a potential was validated. They have no other oxide."""

    mol_percent: dict[str, tuple[float, float]] = Field(
        min_length=1, description="The least and the most of each oxide"
    )
    evidence: str = Field(default="", description="What was compared, and how well it agreed")

    @field_validator("mol_percent")
    @classmethod
    def _possible(cls, written: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
        bounds = {parse_oxide(oxide).formula: pair for oxide, pair in written.items()}
        for oxide, (least, most) in bounds.items():
            if not 0 <= least <= most <= 100:
                raise ValueError(f"{oxide}: give [least, most], each from 0 to 100 mol%")
        least_total = math.fsum(least for least, _ in bounds.values())
        most_total = math.fsum(most for _, most in bounds.values())
        if not least_total - 1e-6 <= 100 <= most_total + 1e-6:
            raise ValueError("no glass within these bounds totals 100; are they in mol%?")
        return bounds

    def departures(self, amounts: Mapping[str, float]) -> list[str]:
        """Each way in which a glass with these molar amounts is outside; none if it is inside."""
        total = math.fsum(amounts.values())
        percent = {oxide: 100 * amount / total for oxide, amount in amounts.items() if amount}
        found = [f"it has {oxide}" for oxide in percent if oxide not in self.mol_percent]
        for oxide, (least, most) in self.mol_percent.items():
            amount = percent.get(oxide, 0)
            if amount < least - _ROUNDING_MOL_PERCENT:
                found.append(f"{oxide} is under {least:g} mol%")
            elif amount > most + _ROUNDING_MOL_PERCENT:
                found.append(f"{oxide} is over {most:g} mol%")
        return found
