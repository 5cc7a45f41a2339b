"""What `read_compositions` gives: the glasses of a table, and all else that it holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mdgen.chemistry.composition import Composition
from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.spreadsheets.cell_numbers import decimal_mark, read_number
from mdgen.spreadsheets.totals_and_fractions import Flags, refuse_formula

#: In a number like 2,500 or 2.500, the mark could stand before decimals or between thousands.
_DOUBTFUL = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True, eq=False)
class CompositionTable:
    """The glasses of a user's table, and everything else that it holds.

    Attributes
    ----------
    components
        Oxide formulas, or the symbols of elements if `elements` is true.
    fractions
        Mole fractions, shape (glasses, components). A row sums to 1, or is NaN if it has an error.
    by_weight
        For each glass, whether it was written in wt%.
    ignored
        For each glass, the traces that were left out, as a text like ``0.2% SO3``.
    ignored_percent
        For each glass, the sum of those traces: in mol% or in wt%, whichever is larger.
    errors
        Why a row cannot be used, by its number. It is empty unless ``strict=False`` was passed.
    skipped_rows
        A line on each row that is not meant for a glass, such as a footnote or a row of totals.
    columns
        Every column as it was written. A unit from a row of units is joined to its name.
    other_columns
        The names of those columns that are not the composition.
    positions
        The place of each glass among a DataFrame's rows. It is None for other sources, and if the
        samples run across.
    where
        Gives the file and row of a glass, by its number, for a message.
    """

    components: tuple[str, ...]
    fractions: Floats
    elements: bool
    by_weight: Flags
    ignored: list[str]
    ignored_percent: Floats
    errors: dict[int, str]
    skipped_rows: list[str]
    columns: dict[str, list[Any]]
    other_columns: tuple[str, ...]
    positions: list[int] | None
    where: Callable[[int], str]

    def __len__(self) -> int:
        return len(self.fractions)

    def compositions(self) -> list[Composition]:
        """Each glass by itself. If some rows have errors, take `usable` first."""
        rows = self.fractions.tolist()
        return [Composition(dict(zip(self.components, row, strict=True))) for row in rows]

    def labels(self) -> list[str]:
        """Each glass in mol% or atomic %, as ``70SiO2-20Na2O-10CaO`` or ``Ge30As13Se57``.

        A row with an error gets an empty text.
        """
        labels = []
        for row, fractions in enumerate(self.fractions.tolist()):
            glass = dict(zip(self.components, fractions, strict=True))
            if row in self.errors:
                labels.append("")
            elif self.elements:
                labels.append("".join(f"{name}{100 * x:.4g}" for name, x in glass.items() if x))
            else:
                labels.append(Composition(glass).label)
        return labels

    def numbers(self, column: str, errors: dict[int, str] | None = None) -> Floats:
        """A column as numbers, with NaN for blanks and dashes.

        If `errors` is given, a cell that is no number is NaN too, and its cause is added there.

        Raises
        ------
        InputError
            For a cell that is no number, or is like ``2,500`` where the table leaves that in doubt.
        """
        cells = self.columns[column]
        values = [read_number(cell) for cell in cells]
        for row in [row for row, value in enumerate(values) if value is None]:
            refuse_formula(cells[row])
            cause = f"{column} is not a number: '{cells[row]}'"
            if errors is None:
                raise InputError(f"{self.where(row)}: {cause}")
            errors.setdefault(row, cause)
        self._refuse_doubtful_marks(column)
        return np.array(values, dtype=float)

    def usable_rows(self) -> list[int]:
        """The numbers of the rows that have no error."""
        return [row for row in range(len(self)) if row not in self.errors]

    def usable(self) -> CompositionTable:
        """The table without the rows that have errors."""
        return self.select(self.usable_rows()) if self.errors else self

    def select(self, rows: Sequence[int]) -> CompositionTable:
        """The table of only these rows. Messages still name their places in the whole table."""
        rows = list(rows)
        return replace(
            self,
            fractions=self.fractions[rows],
            by_weight=self.by_weight[rows],
            ignored=[self.ignored[row] for row in rows],
            ignored_percent=self.ignored_percent[rows],
            errors={new: self.errors[old] for new, old in enumerate(rows) if old in self.errors},
            columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()},
            positions=None if self.positions is None else [self.positions[row] for row in rows],
            where=lambda row: self.where(rows[row]),
        )

    def error_lines(self) -> list[str]:
        """The place and cause of each error."""
        return [f"{self.where(row)}: {cause}" for row, cause in self.errors.items()]

    def with_errors(self, errors: Mapping[int, str], strict: bool) -> CompositionTable:
        """The table with further rows marked as unusable.

        Raises
        ------
        InputError
            If no usable row is left, or with `strict` if any row is unusable.
        """
        merged = dict(sorted({**errors, **self.errors}.items()))
        if merged and (strict or len(merged) == len(self)):
            first = min(merged)
            message = f"{self.where(first)}: {merged[first]}"
            if len(merged) > 1:
                message += f". In all, {len(merged):,} rows cannot be used"
            raise InputError(message)
        fractions = self.fractions.copy()
        fractions[list(merged)] = np.nan
        return replace(self, fractions=fractions, errors=merged)

    def _refuse_doubtful_marks(self, column: str) -> None:
        """Refuse 2,500 or 2.500 if the table gives reason to think that it means thousands."""
        doubtful = {
            decimal_mark(cell): row
            for row, cell in enumerate(self.columns[column])
            if isinstance(cell, str) and _DOUBTFUL.fullmatch(cell)
        }
        if not doubtful:
            return
        # The column's own numbers count most. Without any evidence, the mark is a point.
        marks = self._decimal_marks([column]) or self._decimal_marks(list(self.columns)) or {"."}
        for mark, row in doubtful.items():
            if mark not in marks:
                raise InputError(
                    f"{self.where(row)}: the mark in {column} = {self.columns[column][row]} could "
                    "mean decimals or thousands: use one decimal mark, and none between thousands"
                )

    def _decimal_marks(self, columns: list[str]) -> set[str]:
        """The marks that surely stand before decimals somewhere in these columns."""
        marks = set()
        for name in columns:
            is_amount = name not in self.other_columns  # No amount is in the thousands.
            for text in {cell for cell in self.columns[name] if isinstance(cell, str)}:
                if is_amount or not _DOUBTFUL.fullmatch(text):
                    marks.add(decimal_mark(text))
        return marks - {""}
