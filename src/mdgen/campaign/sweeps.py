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
    replicas = {glass: config.replicas_of(split) for glass, split in boxes.splits.items()}
    chosen = []
    for index, sweep in enumerate(config.sweeps):
        with naming(f"sweeps.{index}"):
            chosen.append({x: sweep.replicas or replicas[x] for x in _glasses(sweep, boxes)})
    for counts in chosen:  # what a variant is compared with has as many replicas
        replicas |= {glass: max(count, replicas[glass]) for glass, count in counts.items()}
    _check_size(config, replicas, chosen)
    variants, runs = {BASE: base}, boxes.runs(replicas, BASE)
    for index, (sweep, counts) in enumerate(zip(config.sweeps, chosen, strict=True)):
        with naming(f"sweeps.{index}"):
            for label, variant in _variants(sweep, base, read_potential, config.protocol is None):
                variants[label], built = (
                    variant,
                    DistinctCompositions(variant.atoms, variant.potential),
                )
                for glass in counts:
                    with naming(glass.label):
                        built.add(glass, boxes.splits[glass])
                runs += built.runs(counts, label)
    return variants, _distinct(runs, variants) if config.sweeps else runs


def _glasses(sweep: Sweep, boxes: DistinctCompositions) -> list[Composition]:
    """Matched by label, so that a glass from a table in wt% can be named as the dataset has it."""
    named = {parse_composition(written).label for written in sweep.compositions}
    if unknown := named - {glass.label for glass in boxes.splits}:
        raise InputError(f"{min(unknown)} is not a glass of this campaign; add it to `train` too")
    return [glass for glass in boxes.splits if glass.label in named or not named]


def _check_size(
    config: Config, replicas: dict[Composition, int], chosen: list[dict[Composition, int]]
) -> None:
    sizes = [sweep.combinations for sweep in config.sweeps]
    if sum(sizes) > MAX_VARIANTS:
        raise InputError(f"sweeps: {sum(sizes):,} combinations; the limit is {MAX_VARIANTS:,}")
    swept = (size * sum(counts.values()) for size, counts in zip(sizes, chosen, strict=True))
    check_runs(sum(replicas.values()) + sum(swept))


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
    """Two variants can give one run, as when their potentials differ in a species that it lacks."""
    protocols = {label: digest(each.protocol.identity()) for label, each in variants.items()}
    one_potential = all(each.potential == variants[BASE].potential for each in variants.values())
    distinct: dict[tuple, PlannedGlass] = {}
    for run in runs:
        potential = variants[run.variant].potential
        field = "" if one_potential else digest(potential.force_field(run.units).identity())
        physics = frozenset(run.units.items()), field, protocols[run.variant], run.replica
        distinct.setdefault(physics, run)
    return list(distinct.values())
