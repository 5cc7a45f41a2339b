"""Potential files: their schema, and the force field that they give one glass."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidatorFunctionWrapHandler, field_validator, model_validator

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError
from mdgen.files import shipped_or_own
from mdgen.forcefield.boron import BoronRule
from mdgen.forcefield.buckingham import Buckingham
from mdgen.forcefield.coulomb import WolfCoulomb
from mdgen.forcefield.field import ForceField, element_of
from mdgen.forcefield.forms import PairForm, WrittenPairForm
from mdgen.forcefield.trends import Scale, Trends, composition_variables
from mdgen.forcefield.validity import ValidatedRange
from mdgen.schema import StrictModel, read_yaml, validated

OXYGEN = "O"


class Species(StrictModel):
    """An ion of one valence."""

    oxide: str | None = Field(default=None, description="The oxide that brings it; none for oxygen")
    charge_e: float | Literal["neutral"] = Field(
        description="Partial charge. Oxygen's may be `neutral`: whatever makes each glass neutral"
    )
    longest_timestep_fs: float | None = Field(
        default=None, ge=0.1, description="In a glass with this ion, longer steps are divided"
    )
    descriptor_b_prime: float | None = Field(
        default=None, gt=1, description="The descriptors' B' = exp(+r0/rho), where C = 0 gives none"
    )
    trends: Trends | None = Field(default=None, description="How it follows the composition")

    @field_validator("oxide")
    @classmethod
    def _as_formula(cls, oxide: str | None) -> str | None:
        return None if oxide is None else parse_oxide(oxide).formula

    @field_validator("charge_e", mode="wrap")
    @classmethod
    def _with_one_message(cls, charge: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(charge)
        except ValueError:
            raise ValueError("give a finite number, or for oxygen `neutral`") from None


class Potential(StrictModel):
    """A potential file."""

    name: str
    revision: int = Field(
        default=1, description="Raised when the same parameters give another energy"
    )
    citation: str = ""
    validity: str = Field(default="", description="Where it can be trusted")
    validated: tuple[ValidatedRange, ...] = Field(
        default=(), description="The glasses on which it was compared with measurements"
    )
    protocol: str = Field(
        default="standard", description="Its default protocol: a shipped one, or a file beside it"
    )
    cutoff_A: float = Field(ge=4, le=16, description="Range of the short-range term")
    switch_A: float = Field(
        default=1.0, ge=0.25, le=3, description="Width over which its force fades"
    )
    species: dict[str, Species]
    pairs: dict[str, WrittenPairForm] = Field(description="Short-range terms, keyed like Si-O")
    wolf_coulomb: WolfCoulomb | None = Field(
        default=None, description="Truncates the Coulomb term, which is otherwise summed in full"
    )
    boron_rule: BoronRule | None = None
    scale: Scale | None = Field(default=None, description="Of all terms, by the composition")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if OXYGEN not in self.species or self.fixed_charges_e.get(OXYGEN, -1) >= 0:
            raise ValueError("species.O: oxygen is needed, with a negative charge or `neutral`")
        for key in self.pairs:
            names = key.split("-")
            if len(names) != 2 or not set(names) <= set(self.species):
                raise ValueError(f"pairs.{key}: not two of the species, written like Si-O")
            if names[0] != names[1] and "-".join(reversed(names)) in self.pairs:
                raise ValueError(f"pairs.{key}: given twice, once in each order")
        for name, species in self.species.items():
            if self.pair(name, OXYGEN) is None:
                raise ValueError(f"pairs.{name}-O: missing; each species needs a term with oxygen")
            if name != OXYGEN:
                self._check_cation(name, species)
        boron = self.species_of_oxide.get("B2O3")
        if self.boron_rule and boron and not isinstance(self.pair(boron, OXYGEN), Buckingham):
            raise ValueError("boron_rule: it needs a B-O pair with A_eV, rho_A and C_eV_A6")
        return self

    def _check_cation(self, name: str, species: Species) -> None:
        if species.oxide is None:
            raise ValueError(f"species.{name}.oxide: missing")
        oxide = parse_oxide(species.oxide)
        if element_of(name) != oxide.element:
            raise ValueError(
                f"species.{name}: the ion of {oxide.formula} is named {oxide.element}, "
                f"or with its valence, like Fe3+"
            )
        if self.species_of_oxide[oxide.formula] != name:
            raise ValueError(f"species.{name}: another species also stands for {oxide.formula}")
        charges_e = self.fixed_charges_e
        if charges_e.get(name, 0) <= 0:
            raise ValueError(f"species.{name}.charge_e: a cation needs a positive number")
        if OXYGEN not in charges_e:
            return
        if species.trends and species.trends.strength:
            raise ValueError(f"species.{name}.trends.strength: oxygen's charge must be `neutral`")
        net_e = oxide.cations * charges_e[name] + oxide.oxygens * charges_e[OXYGEN]
        if abs(net_e) > 1e-9:
            raise ValueError(f"species.{name}.charge_e: {oxide.formula} would carry {net_e:+.4g} e")

    @property
    def fixed_charges_e(self) -> dict[str, float]:
        """The charge of each species, without oxygen if its charge depends on the glass."""
        return {
            name: each.charge_e for name, each in self.species.items() if each.charge_e != "neutral"
        }

    @cached_property
    def folder(self) -> Path | None:
        """Where its file is, as `load_potential` notes. It is neither stored nor compared."""
        return None

    @cached_property
    def species_of_oxide(self) -> dict[str, str]:
        """The cation's name for each oxide that the potential covers."""
        return {each.oxide: name for name, each in self.species.items() if each.oxide}

    def pair(self, first: str, second: str) -> PairForm | None:
        """The short-range term of two species as the file gives it, if they have one."""
        return self.pairs.get(f"{first}-{second}") or self.pairs.get(f"{second}-{first}")

    def oxygen_term(self, name: str) -> PairForm:
        """The short-range term of a species with oxygen, which every species has."""
        return self.pairs.get(f"{name}-{OXYGEN}") or self.pairs[f"{OXYGEN}-{name}"]

    def changed(self, **fields: Any) -> Potential:
        """A copy with these fields replaced, and checked like a file."""
        kept = {name: getattr(self, name) for name in Potential.model_fields}
        return validated(Potential, kept | fields, f"potential '{self.name}'")

    def species_counts[Amount: (int, float)](
        self, units: Mapping[str, Amount]
    ) -> dict[str, Amount]:
        """Atoms of each species, in alphabetical order, in these amounts of oxides."""
        counts: dict[str, Amount] = {}
        for formula, amount in units.items():
            oxide = parse_oxide(formula)
            if oxide.formula not in self.species_of_oxide:
                raise InputError(self._lacks(oxide.formula, oxide.element))
            counts[self.species_of_oxide[oxide.formula]] = amount * oxide.cations
            counts[OXYGEN] = counts.get(OXYGEN, 0) + amount * oxide.oxygens
        return dict(sorted(counts.items()))

    def _oxides_of(self, element: str) -> list[str]:
        return [
            oxide for oxide, name in self.species_of_oxide.items() if element_of(name) == element
        ]

    def _lacks(self, what: str, element: str) -> str:
        known = ", ".join(self._oxides_of(element) or self.species_of_oxide)
        scope = f"for {element} " if self._oxides_of(element) else ""
        return f"potential '{self.name}' has no {what}; {scope}it has {known}"

    def units_of_atoms(self, elements: Iterable[str]) -> dict[str, float]:
        """The formula units of each oxide in a neutral structure with these atoms.

        Each atom is named by its element, or by its species, like ``Fe3+``.
        """
        counts, units = Counter(elements), {}
        for element in sorted(counts.keys() - {OXYGEN}):
            own_oxide = self.species[element].oxide if element in self.species else None
            oxides = [own_oxide] if own_oxide else self._oxides_of(element)
            if not oxides:
                raise InputError(self._lacks(element, element))
            if len(oxides) > 1:
                raise InputError(
                    f"the valence of {element} is ambiguous: potential '{self.name}' has "
                    f"{' and '.join(oxides)}. Give a potential file with only one of them"
                )
            units[oxides[0]] = counts[element] / parse_oxide(oxides[0]).cations
        excess = counts[OXYGEN] - self.species_counts(units).get(OXYGEN, 0)
        if abs(excess) > 1e-6:
            raise InputError(
                f"the structure is not neutral under potential '{self.name}': it has "
                f"{abs(excess):g} O {'more' if excess > 0 else 'fewer'} than its cations' oxides"
            )
        return units

    def force_field(self, units: Mapping[str, float]) -> ForceField:
        """The force field of a glass with these amounts of oxides."""
        counts = self.species_counts(units)
        names = tuple(counts)
        pairs = {
            (i, j): form
            for i, first in enumerate(names)
            for j, second in enumerate(names)
            if i <= j and (form := self.pair(first, second))
        }
        if self.boron_rule and "B2O3" in units:
            key = names.index(self.species_of_oxide["B2O3"]), names.index(OXYGEN)
            changed = pairs[key].model_dump() | {"A_eV": self.boron_rule.repulsion_eV(units)}
            pairs[key] = validated(Buckingham, changed, f"boron_rule of '{self.name}'")
        charges_e = self.fixed_charges_e
        with_trends = {name: trends for name in names if (trends := self.species[name].trends)}
        variables = composition_variables(units) if with_trends or self.scale else {}
        for name, trends in with_trends.items():
            first, second = sorted((names.index(name), names.index(OXYGEN)))
            pairs[first, second] = trends.term_in_glass(pairs[first, second], variables)
            if name != OXYGEN:
                charges_e[name] = trends.charge_in_glass_e(charges_e[name], variables)
        if scale := self.scale:
            pairs = {pair: scale.term_in_glass(term, variables) for pair, term in pairs.items()}
            factor = scale.charge_factor(variables)
            charges_e = {name: factor * charge_e for name, charge_e in charges_e.items()}
        if OXYGEN not in charges_e and counts.get(OXYGEN):
            cations_e = math.fsum(charges_e.get(name, 0) * counts[name] for name in names)
            charges_e[OXYGEN] = -cations_e / counts[OXYGEN]
        oxides = [self.species[name].oxide for name in names]
        timesteps_fs = (self.species[name].longest_timestep_fs for name in names)
        return ForceField(
            names,
            np.array([parse_oxide(oxide).valence if oxide else -2 for oxide in oxides]),
            np.array([charges_e.get(name, 0.0) for name in names]),
            pairs,
            self.cutoff_A,
            self.switch_A,
            self.wolf_coulomb,
            self.revision,
            min(filter(None, timesteps_fs), default=None),
        )


def load_potential(name_or_path: str | Path) -> Potential:
    """A shipped potential by name, or a user's file."""
    path = shipped_or_own(name_or_path, "potentials", "potential")
    potential = validated(Potential, read_yaml(path), path)
    vars(potential)["folder"] = path.absolute().parent
    return potential
