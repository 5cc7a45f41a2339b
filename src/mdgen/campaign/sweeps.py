"""A campaign's glasses made again with other potentials, cooling rates and box sizes."""

from collections.abc import Callable, Iterator
from itertools import product

from mdgen.campaign.config import Config, Sweep
from mdgen.campaign.glasses import DistinctCompositions, PlannedGlass, check_runs, naming
from mdgen.chemistry.composition import Composition, parse_composition
from mdgen.dataset.rows import BASE
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential
from mdgen.runs.conditions import own_protocol
from mdgen.runs.recipe import digest
from mdgen.schema import StrictModel
from mdgen.simulate.protocol import Protocol

MAX_VARIANTS = 1000


class Variant(StrictModel):
    """The setting that some of a campaign's runs are made with."""

    potential: Potential
    protocol: Protocol
    atoms: int


def swept_runs(
    config: Config,
    base: Variant,
    boxes: DistinctCompositions,
    read_potential: Callable[[str], Potential],
) -> tuple[dict[str, Variant], list[PlannedGlass]]:
    """The campaign's variants by label, and its runs, each once: those of `base` first.

    Parameters
    ----------
    boxes
        The campaign's glasses, as built for `base`.

    Raises
    ------
    InputError
        Names the sweep that has a glass which cannot be made, or too many.
    """
    base_replicas = {glass: config.replicas_of(split) for glass, split in boxes.splits.items()}
    # For each sweep, its glasses and the number of replicas of each.
    swept_replicas = []
    for index, sweep in enumerate(config.sweeps):
        with naming(f"sweeps.{index}"):
            glasses = _glasses(sweep, boxes)
        swept_replicas.append({glass: sweep.replicas or base_replicas[glass] for glass in glasses})
    # A variant is compared with the base, which therefore gets at least as many replicas.
    for replicas in swept_replicas:
        for glass, count in replicas.items():
            base_replicas[glass] = max(count, base_replicas[glass])
    _check_size(config, base_replicas, swept_replicas)

    variants = {BASE: base}
    runs = boxes.runs(base_replicas, BASE)
    if not config.sweeps:
        return variants, runs
    for index, (sweep, replicas) in enumerate(zip(config.sweeps, swept_replicas, strict=True)):
        with naming(f"sweeps.{index}"):
            for label, variant in _variants(sweep, base, read_potential, config.protocol is None):
                variants[label] = variant
                variant_boxes = DistinctCompositions(variant.atoms, variant.potential)
                for glass in replicas:
                    with naming(glass.label):
                        variant_boxes.add(glass, boxes.splits[glass])
                runs += variant_boxes.runs(replicas, label)
    return variants, _distinct(runs, variants)


def _glasses(sweep: Sweep, boxes: DistinctCompositions) -> list[Composition]:
    """The glasses that a sweep names, or all of them if it names none.

    They are matched by label, so that a glass from a table in wt% can be named as in the dataset.
    """
    named = {parse_composition(written).label for written in sweep.compositions}
    unknown = named - {glass.label for glass in boxes.splits}
    if unknown:
        raise InputError(f"{min(unknown)} is not a glass of this campaign; add it to `train` too")
    return [glass for glass in boxes.splits if glass.label in named or not named]


def _check_size(
    config: Config,
    base_replicas: dict[Composition, int],
    swept_replicas: list[dict[Composition, int]],
) -> None:
    """Refuse too many variants or runs, before any is built."""
    combinations = sum(sweep.combinations for sweep in config.sweeps)
    if combinations > MAX_VARIANTS:
        raise InputError(f"sweeps: {combinations:,} combinations; the limit is {MAX_VARIANTS:,}")
    runs = sum(base_replicas.values())
    for sweep, replicas in zip(config.sweeps, swept_replicas, strict=True):
        runs += sweep.combinations * sum(replicas.values())
    check_runs(runs)


def _variants(
    sweep: Sweep, base: Variant, read_potential: Callable[[str], Potential], own_protocols: bool
) -> Iterator[tuple[str, Variant]]:
    """Every combination of the sweep's values, labelled by how it differs from `base`.

    With `own_protocols`, each potential is run with the protocol that its file names.
    """
    potentials = {name: read_potential(name) for name in sweep.potential} or {"": base.potential}
    rates: list[float | None] = [*sweep.cooling_rate_K_per_ps] or [None]
    sizes = sweep.atoms or [base.atoms]
    labels = set()
    for (name, potential), rate, atoms in product(potentials.items(), rates, sizes):
        usual = own_protocol(potential) if own_protocols else base.protocol
        with naming("cooling_rate_K_per_ps"):
            protocol = usual if rate is None else usual.with_cooling_rate(rate)
        changes = []
        if potential != base.potential:
            changes.append(f"potential={name}")
        if protocol != usual:
            changes.append(f"cooling_rate_K_per_ps={rate:.15g}")
        if atoms != base.atoms:
            changes.append(f"atoms={atoms}")
        label = ",".join(changes)
        if label and label not in labels:
            labels.add(label)
            yield label, Variant(potential=potential, protocol=protocol, atoms=atoms)


def _distinct(runs: list[PlannedGlass], variants: dict[str, Variant]) -> list[PlannedGlass]:
    """Keep the first of any runs that have the same physics.

    Two variants give the same run if, say, their potentials differ in a species that it lacks.
    """
    protocols = {label: digest(each.protocol.identity()) for label, each in variants.items()}
    one_potential = all(each.potential == variants[BASE].potential for each in variants.values())
    distinct: dict[tuple, PlannedGlass] = {}
    for run in runs:
        potential = variants[run.variant].potential
        # Building a force field is slow, so it is skipped where it cannot tell runs apart.
        field = "" if one_potential else digest(potential.force_field(run.units).identity())
        physics = (frozenset(run.units.items()), field, protocols[run.variant], run.replica)
        distinct.setdefault(physics, run)
    return list(distinct.values())
