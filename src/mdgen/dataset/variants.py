"""Tells apart rows that must not be pooled: those of other physics, or of a sweep."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mdgen.errors import InputError, option
from mdgen.forcefield.potential import OXYGEN, Potential
from mdgen.simulate.protocol import Protocol

#: Columns of a dataset in which two different values mean different physics.
VARIANTS = ("potential", "protocol", "method")
#: Those and the sweep's own label, which also keeps box sizes apart.
SEPARATING = ("variant", *VARIANTS)
Units = Mapping[str, float]


class Origin(NamedTuple):
    """What made some runs: each potential with its glasses, the protocols and the measurements."""

    potentials: Sequence[tuple[Potential, Sequence[Units]]]
    protocols: Sequence[Protocol]
    measurements: Sequence[str]


def difference(first: Origin, second: Origin) -> tuple[str, str, str] | None:
    """One of `VARIANTS` in which two origins differ, with its label in each, or None."""
    labelled = (
        potential_labels([*first.potentials, *second.potentials]),
        protocol_labels([*first.protocols, *second.protocols]),
        method_labels([*first.measurements, *second.measurements]),
    )
    for column, labels in zip(VARIANTS, labelled, strict=True):
        if len(distinct := list(dict.fromkeys(labels))) > 1:
            return column, distinct[0], distinct[1]
    return None


def potential_labels(used: Sequence[tuple[Potential, Sequence[Units]]]) -> list[str]:
    """A label for each potential, given the glasses made with it. Equal labels may be pooled.

    Two potentials are the same if they agree on oxygen and on every oxide that the glasses of
    both contain. Their names, citations and other species do not count.
    """
    return _labels(used, lambda each: each[0].name, _agree)


def protocol_labels(protocols: Sequence[Protocol]) -> list[str]:
    """A label for each protocol: the same one where only names or descriptions differ."""
    return _labels(protocols, lambda each: each.name, lambda a, b: a.identity() == b.identity())


def method_labels(measurements: Sequence[str]) -> list[str]:
    """A label for each measurement, such as ``hessian`` for ``hessian-5d41402a``."""
    return _labels(measurements, lambda each: each.partition("-")[0], str.__eq__)


def refuse_mixed(columns: Mapping[str, Iterable[str]], source: object, remedy: str = "") -> None:
    """Raise an `InputError` if these rows differ in one of `SEPARATING`.

    The message ends in `remedy`, or else in the advice to choose one kind of row.
    """
    for column in SEPARATING:
        labels = sorted(set(columns[column]))
        if len(labels) > 1:
            numbered = (
                " ('#' marks other settings under one name)" if "#" in "".join(labels) else ""
            )
            choose = f"choose one with {option(column)}, or add {option('allow_mixed', True)}"
            raise InputError(
                f"{source}: rows were made with different {column}s, {listed(labels)}"
                f"{numbered}, and cannot be pooled; {remedy or choose}"
            )


def listed(labels: Sequence[str]) -> str:
    """As ``a, b and c``, for a message. A sweep may have hundreds, so the rest are counted."""
    *first, last = labels if len(labels) <= 9 else [*labels[:8], f"{len(labels) - 8} more"]
    return f"{', '.join(first)} and {last}" if first else last


def _labels[Item](
    items: Sequence[Item], name_of: Callable[[Item], str], same: Callable[[Item, Item], bool]
) -> list[str]:
    """Put each item into the first group whose members are all the same as it, and label it so.

    A group is labelled by the name of its first item. If that label is taken, it gets a number, as
    in ``teter#2``.
    """
    groups: dict[str, list[Item]] = {}
    labels = []
    for item in items:
        fits = (label for label, group in groups.items() if all(same(item, x) for x in group))
        label = next(fits, None)
        if label is None:
            label, number = name_of(item), 1
            while label in groups:
                number += 1
                label = f"{name_of(item)}#{number}"
        groups.setdefault(label, []).append(item)
        labels.append(label)
    return labels


def _agree(
    first: tuple[Potential, Sequence[Units]], second: tuple[Potential, Sequence[Units]]
) -> bool:
    """Whether two potentials, each with the glasses made with it, give the same physics."""
    one, its_glasses = first
    other, other_glasses = second
    if _oxygen(one) != _oxygen(other):
        return False
    shared = set().union(*its_glasses) & set().union(*other_glasses)

    def same(units: Units) -> bool:  # for real compositions, because boron's A depends on them
        part = {oxide: count for oxide, count in units.items() if oxide in shared}
        return one.force_field(part).identity() == other.force_field(part).identity()

    # If one potential would have given the other's glasses too, it stands for both sets.
    return all(map(same, its_glasses)) or all(map(same, other_glasses))


def _oxygen(potential: Potential) -> tuple[Any, ...]:
    return potential.species[OXYGEN].charge_e, potential.pair(OXYGEN, OXYGEN)
