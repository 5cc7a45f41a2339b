"""A campaign with everything that its config file points to read and checked."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mdgen.campaign.config import Config, read_config
from mdgen.campaign.glasses import PlannedGlass, build_boxes, naming
from mdgen.campaign.sweeps import Variant, swept_runs
from mdgen.dataset.rows import BASE
from mdgen.errors import InputError, options_spelled
from mdgen.files import user_path
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.runs.conditions import check_melts, melting_K, own_protocol
from mdgen.runs.recipe import Recipe
from mdgen.runs.traces import without_traces
from mdgen.schema import StrictModel
from mdgen.simulate.protocol import Protocol, load_protocol

if TYPE_CHECKING:
    from mdgen.spreadsheets.composition_table import CompositionTable


class Campaign(StrictModel):
    """All that a campaign's jobs need to know.

    It holds the content of the files that the config names, so that editing one of them cannot
    reach jobs that are under way.

    Attributes
    ----------
    variants
        The settings by their labels. ``base`` is the campaign's own, and the others are sweeps.
    glasses
        One entry for each run, so a glass with three replicas stands here three times.
    ignored
        One line for each row of a table that lost traces to ``ignore_below_percent``.
    """

    config: Config
    variants: dict[str, Variant]
    datasets: tuple[Path, ...]
    glasses: tuple[PlannedGlass, ...]
    ignored: tuple[str, ...]

    @property
    def potential(self) -> Potential:
        """The campaign's own potential, as opposed to those of its sweeps."""
        return self.variants[BASE].potential

    @property
    def protocol(self) -> Protocol:
        """The campaign's own protocol, as opposed to those of its sweeps."""
        return self.variants[BASE].protocol

    def recipe(self, glass: PlannedGlass) -> Recipe:
        """How one of its glasses is made and measured."""
        variant = self.variants[glass.variant]
        return Recipe(
            units=glass.units,
            potential=variant.potential,
            protocol=variant.protocol,
            seed=self.config.seed,
            replica=glass.replica,
            engine=self.config.engine,
            method=self.config.elastic_method,
            retries=self.config.retries,
        )

    def base_run_ids(self) -> list[str]:
        """The runs at the campaign's own setting, which are all that its models see."""
        return [self.recipe(glass).name for glass in self.glasses if glass.variant == BASE]


def load_campaign(
    config_file: str | Path = "config.yaml", overrides: Mapping[str, Any] | None = None
) -> Campaign:
    """Read a config file and list its runs. Paths in it are relative to its own folder.

    Raises
    ------
    InputError
        Names the file and the field of anything that would stop a job later.
    """
    path = user_path(config_file)
    config = read_config(path, overrides)
    folder = path.parent

    def file_or_name(name: str) -> Path | str:
        file = folder / user_path(name)
        return file.absolute() if file.is_file() else name

    def read_potential(name: str) -> Potential:
        return load_potential(file_or_name(name))

    with naming(str(path)):
        potential = read_potential(config.potential)
        if config.protocol is None:
            protocol = own_protocol(potential)
        else:
            protocol = load_protocol(file_or_name(config.protocol))
        tables = {
            split: _read_tables(config, split, folder, potential)
            for split in ("train", "validation")
        }
        base = Variant(potential=potential, protocol=protocol, atoms=config.atoms)
        boxes = build_boxes(config, potential, tables)
        variants, glasses = swept_runs(config, base, boxes, read_potential)
        for label, variant in variants.items():
            own_units = (glass.units for glass in glasses if glass.variant == label)
            check_melts(variant.protocol, max(own_units, key=melting_K, default={}))
        return Campaign(
            config=config.model_copy(update={"protocol": config.protocol or potential.protocol}),
            variants=variants,
            datasets=tuple(file for name in config.datasets for file in _matches(folder, name)),
            glasses=tuple(glasses),
            ignored=_ignored_traces(tables["train"] + tables["validation"]),
        )


def _ignored_traces(tables: list[CompositionTable]) -> tuple[str, ...]:
    """For each row that lost traces, where it is and which they were."""
    lines = []
    for table in tables:
        for row, traces in enumerate(table.ignored):
            if traces:
                lines.append(f"{table.where(row)}: {traces}")
    return tuple(lines)


def _read_tables(
    config: Config, split: str, folder: Path, potential: Potential
) -> list[CompositionTable]:
    tables = []
    for index, spec in enumerate(getattr(config, split).tables):
        from mdgen.spreadsheets.read_compositions import read_compositions

        with naming(f"{split}.tables.{index}"), options_spelled(_as_config_key):
            table = read_compositions(
                folder / user_path(spec.file),
                wt=spec.wt or spec.basis == "wt%",
                mol=spec.basis == "mol%",
                known=list(potential.species_of_oxide),
                ignore_below=spec.ignore_below_percent,
                sheet=spec.sheet,
            )
        tables.append(without_traces(table, spec.ignore_below_percent))
    return tables


def _as_config_key(name: str, value: object) -> str:
    """An argument of `read_compositions` as a config file has it, such as ``basis: wt%``."""
    if name in ("wt", "mol"):
        return f"basis: {name}%"
    key = "ignore_below_percent" if name == "ignore_below" else name
    return f"{key}:" if value is None else f"{key}: {str(value).lower()}"


def _matches(folder: Path, name: str) -> list[Path]:
    """The file of that name, or else those that it matches as a shell's pattern."""
    path = folder / user_path(name)
    is_pattern = any(character in name for character in "*?[")
    if path.exists() or not is_pattern:
        return [path.resolve()]
    found = glob.glob(str(user_path(name)), root_dir=folder)  # noqa: PTH207  (it may be absolute)
    if not found:
        raise InputError(f"datasets: no file matches {name}")
    return [(folder / each).resolve() for each in sorted(found)]
