"""The config of a campaign that checks a screen's best glasses by MD."""

from collections.abc import Sequence

from mdgen.chemistry.composition import MAX_ATOMS, Composition, formula_units
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.models.base_model import Model
from mdgen.models.screening import Columns

_USUAL_ATOMS = 2100
_TEMPLATE = """\
# Checks the best glasses of a screen by MD. In this folder: mdgen plan && mdgen run
# MD is systematically off experiment, so compare these glasses with each other.
atoms: {atoms}
potential: {potential}
protocol: standard
replicas: 3  # one run scatters more than neighbours on a grid differ
train_models: false

train:
  compositions:  # mol%, with what the {kind} model predicts
{glasses}
"""


def shortlist_config(glasses: Sequence[Composition], predicted: Columns, model: Model) -> str:
    """A config file's text. It names the model's own potential, if that is a shipped one."""
    potential = getattr(model, "provenance", {}).get("potential")
    shipped = [path.stem for path in (BUNDLED / "potentials").glob("*.yaml")]
    lines = []
    densities, young_moduli = predicted["density_g_cm3"], predicted["young_GPa"]
    for glass, density, young in zip(glasses, densities, young_moduli, strict=True):
        written = "-".join(f"{100 * fraction:.8g}{oxide}" for oxide, fraction in glass.items())
        lines.append(f"    - {written}  # {density:.3f} g/cm3, E {young:.1f} GPa")
    return _TEMPLATE.format(
        atoms=_atoms_that_resolve(glasses),
        potential=potential if potential in shipped else "teter",
        kind=model.KIND,
        glasses="\n".join(lines),
    )


def _atoms_that_resolve(glasses: Sequence[Composition]) -> int:
    """The usual box, doubled until whole formula units build each glass and tell them apart."""
    atoms = _USUAL_ATOMS
    while atoms < MAX_ATOMS and not _resolves(glasses, atoms):
        atoms = min(2 * atoms, MAX_ATOMS)
    return atoms


def _resolves(glasses: Sequence[Composition], atoms: int) -> bool:
    try:
        built = {Composition(formula_units(glass, atoms)) for glass in glasses}
    except InputError:  # some oxide is too scarce for one formula unit
        return False
    return len(built) == len(glasses)
