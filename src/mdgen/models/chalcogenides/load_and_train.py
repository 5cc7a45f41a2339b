"""The model of chalcogenide glasses: loading it needs no extra, and training it does."""

from pathlib import Path

from mdgen.files import BUNDLED, check_target, user_path
from mdgen.models.chalcogenides.model import ChalcogenideModel
from mdgen.models.model_file import read_model, write_model

SHIPPED_MODEL = BUNDLED / "models/chalcogenides.npz"


def load_chalcogenide_model(path: str | Path | None = None) -> ChalcogenideModel:
    """The shipped model, or the one that `train_chalcogenide_model` wrote to `path`."""
    return read_model(path or SHIPPED_MODEL, ChalcogenideModel)


def train_chalcogenide_model(out: str | Path, force: bool = False) -> ChalcogenideModel:
    """Train on the whole SciGlass extract, and write the model to `out`.

    Raises
    ------
    InputError
        If `out` exists and `force` is not given, or the extra ``chalcogenides`` is not installed.
    """
    check_target(user_path(out), [], force)
    from mdgen.experiments.chalcogenides import load_chalcogenides
    from mdgen.models.chalcogenides.training import fit_model

    model = fit_model(load_chalcogenides())
    write_model(model, out)
    return model
