"""From a config's grids, lists, tables and random sets to the boxes that are simulated."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from mdgen.campaign.config import Config, GlassSet, Grid
from mdgen.chemistry.composition import Composition, formula_units, parse_composition
from mdgen.chemistry.grids import MAX_GLASSES, grid, grid_size, hosts_of_systems, random_glasses
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential
from mdgen.runs.traces import has_traces

if TYPE_CHECKING:
    from mdgen.spreadsheets.composition_table import CompositionTable

#: The tables that a config names, read, by split.
Tables = Mapping[str, Sequence["CompositionTable"]]
_SYSTEMS_FORM = "write [Na2O-SiO2, CaO-SiO2] for two binaries, or [Na2O-CaO-SiO2] for a ternary"


class PlannedGlass(NamedTuple):
    """One run of a campaign: the composition asked for, and the formula units that build it."""

    nominal: str
    units: dict[str, int]
    split: str
    replica: int
    variant: str


def build_boxes(config: Config, potential: Potential, tables: Tables) -> DistinctCompositions:
    """Every glass of the campaign, each once, training glasses first.

    Raises
    ------
    InputError
        Names the config field that gives a bad glass, or too many.
    """
    _check_size(config, tables)
    boxes = DistinctCompositions(config.atoms, potential)
    boxes.add_set(config.train, "train", tables["train"])
    training = list(boxes.splits)
    if not training:
        raise InputError("train: it holds no glass; give grids, compositions or tables")
    boxes.add_set(config.validation, "validation", tables["validation"])
    trained_oxides = sorted({oxide for glass in training for oxide in glass})
    for index, draw in enumerate(config.validation.random):
        with naming(f"validation.random.{index}"):
            host = parse_oxide(draw.host).formula
            pool = [parse_oxide(oxide).formula for oxide in draw.additives] or trained_oxides
            potential.species_counts(dict.fromkeys(pool, 1))  # refuses an oxide that it lacks
            for glass in random_glasses(
                [oxide for oxide in pool if oxide != host],
                oxides=draw.oxides,
                count=draw.count,
                seed=config.seed if draw.seed is None else draw.seed,
                atoms=config.atoms,
                training=training,
                others=boxes.splits,
                host=host,
                min_host=draw.min_host_mol_percent,
                min_additive=draw.min_additive_mol_percent,
            ):
                boxes.add(glass, "validation")
    untrained = {oxide for glass in boxes.splits for oxide in glass}.difference(trained_oxides)
    if untrained and config.train_models:
        raise InputError(f"validation: no training glass has {', '.join(sorted(untrained))}")
    return boxes


class DistinctCompositions:
    """The distinct compositions so far, each with its split and its box."""

    def __init__(self, atoms: int, potential: Potential) -> None:
        self.atoms = atoms
        self.potential = potential
        self.splits: dict[Composition, str] = {}
        self.units: dict[Composition, dict[str, int]] = {}
        # For each composition as built from whole formula units, the one that was asked for.
        self._nominal_of_built: dict[Composition, Composition] = {}

    def add_set(self, section: GlassSet, split: str, tables: Sequence[CompositionTable]) -> None:
        """Add the grids, single glasses and tables of the config's `train` or `validation`."""
        for index, spec in enumerate(section.grids):
            with naming(f"{split}.grids.{index}"):
                # A validation grid shares its edges with the training set, which keeps them.
                glasses = [each for each in _points(spec) if self.splits.get(each, split) == split]
                if not glasses:
                    raise InputError("the grid is empty: all of its glasses are training glasses")
                for glass in glasses:
                    self.add(glass, split)
        for index, written in enumerate(section.compositions):
            with naming(f"{split}.compositions.{index}"):
                self.add(parse_composition(written), split)
        for index, table in enumerate(tables):
            for row, glass in enumerate(table.compositions()):
                with naming(f"{split}.tables.{index}: {table.where(row)}"):
                    self._add_analysis(glass, split)

    def _add_analysis(self, glass: Composition, split: str) -> None:
        try:
            self.add(glass, split)
        except InputError as error:
            if has_traces(glass):
                raise InputError(f"{error}. ignore_below_percent: 0.5 leaves out traces") from None
            raise

    def add(self, glass: Composition, split: str) -> None:
        """Add one glass, unless it is there already. One that cannot be built is refused."""
        if glass in self.splits:
            if self.splits[glass] != split:
                raise InputError(f"{glass} is a training glass too")
            return
        self.potential.species_counts(glass)  # refuses an oxide that the potential lacks
        units = formula_units(glass, self.atoms)
        twin = self._nominal_of_built.setdefault(Composition(units), glass)
        if twin is not glass:
            raise InputError(
                f"a box of {self.atoms} atoms is too small to tell {glass} from {twin}: "
                f"drop one, or raise atoms"
            )
        self.splits[glass] = split
        self.units[glass] = units

    def runs(self, replicas: Mapping[Composition, int], variant: str) -> list[PlannedGlass]:
        """The runs of some glasses, given the number of replicas of each."""
        return [
            PlannedGlass(glass.label, self.units[glass], self.splits[glass], replica, variant)
            for glass, count in replicas.items()
            for replica in range(count)
        ]


def _systems(spec: Grid) -> list[tuple[str, list[str]]]:
    """The host and the additives of each of a grid's systems."""
    systems = [_oxides(system) for system in spec.systems]
    if spec.host is None:
        hosts = hosts_of_systems(systems)
    else:
        hosts = [parse_oxide(spec.host).formula] * len(systems)
    for host, oxides in zip(hosts, systems, strict=True):
        if oxides == [host] and len(systems) > 1:
            raise InputError(f"{host} alone is listed as a system beside others; {_SYSTEMS_FORM}")
    return [
        (host, [oxide for oxide in oxides if oxide != host])
        for host, oxides in zip(hosts, systems, strict=True)
    ]


def _oxides(system: str) -> list[str]:
    oxides = [parse_oxide(name).formula for name in re.split(r"[-–—\s,]+", system.strip())]
    twice = [oxide for oxide in oxides if oxides.count(oxide) > 1]
    if twice:
        raise InputError(f"the system '{system}' names {twice[0]} twice; {_SYSTEMS_FORM}")
    if "," in system:
        raise InputError(f"'{system}' could be one system or several; {_SYSTEMS_FORM}")
    return oxides


def _points(spec: Grid) -> Iterator[Composition]:
    """The glasses of a grid. The edges of a system are the grids of fewer of its additives."""
    step, min_host = spec.step_mol_percent, spec.min_host_mol_percent
    for host, additives in _systems(spec):
        inside = grid(additives, host=host, step=step, min_host=min_host)
        if spec.edges:
            for size in range(len(additives)):
                for edge in combinations(additives, size):
                    yield from grid(edge, host=host, step=step, min_host=min_host)
        yield from inside


def _check_size(config: Config, tables: Tables) -> None:
    """Count without building, so that a huge grid is refused at once."""
    runs = 0
    for split, section in (("train", config.train), ("validation", config.validation)):
        glasses = len(section.compositions) + sum(map(len, tables[split]))
        glasses += sum(draw.count for draw in getattr(section, "random", ()))
        for index, spec in enumerate(section.grids):
            with naming(f"{split}.grids.{index}"):
                size = sum(_size(spec, len(additives)) for _, additives in _systems(spec))
                if size > MAX_GLASSES:
                    raise InputError(f"the grid has {size:,} glasses; the limit is {MAX_GLASSES:,}")
            glasses += size
        runs += glasses * config.replicas_of(split)
    check_runs(runs)


def check_runs(runs: int) -> None:
    """Refuse a campaign of more runs than the limit."""
    if runs > MAX_GLASSES:
        raise InputError(f"in all it has {runs:,} runs; the limit is {MAX_GLASSES:,}")


def _size(spec: Grid, additives: int) -> int:
    """The number of glasses in one system of a grid, which has so many additives."""
    fewest_present = 0 if spec.edges else additives
    glasses = 0
    for present in range(fewest_present, additives + 1):
        choices = math.comb(additives, present)
        each = grid_size(present, step=spec.step_mol_percent, min_host=spec.min_host_mol_percent)
        glasses += choices * each
    return glasses


@contextmanager
def naming(field: str) -> Iterator[None]:
    """Put `field` before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{field}: {error}") from None
