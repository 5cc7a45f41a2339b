"""Times the work around MD: rounding compositions, training, predicting and suggesting.

Run with ``OMP_NUM_THREADS=1 python benchmarks/timing/models.py``. The glasses are the reference
campaign's, or random. The labels are synthetic, a curved law plus noise, so this measures speed
and says nothing about accuracy on glasses.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from mdgen import ModelSettings, load_campaign, load_model, suggest
from mdgen.chemistry.composition import formula_units
from mdgen.chemistry.grids import random_glasses
from mdgen.files import BUNDLED
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_gbm_lasso, fit_process

SCREENED = ["SiO2", "Na2O", "CaO", "Al2O3", "Y2O3"]


def timed(what, call):
    start = time.process_time()
    result = call()
    print(f"{what:<64}{time.process_time() - start:7.2f} CPU s", flush=True)
    return result


def labelled(glasses, oxides):
    rng = np.random.default_rng(0)
    x = np.array([[glass.get(oxide, 0) for oxide in oxides] for glass in glasses], dtype=float)
    x /= x.sum(axis=1, keepdims=True)
    slopes = rng.normal(size=(len(oxides) - 1, 3))
    law = np.exp(x[:, 1:] @ slopes - 3 * (x[:, :1] - 0.8) ** 2) * [2.4, 50, 30]
    return SimulatedGlasses.from_runs(
        oxides, x, law * rng.normal(1, [0.005, 0.03, 0.02], law.shape)
    )


def main(folder):
    campaign = load_campaign(BUNDLED / "workflow/campaigns/reference.yaml")
    reference = [glass.units for glass in campaign.glasses if glass.split == "train"]
    oxides = ["SiO2", *sorted(set().union(*reference) - {"SiO2"})]
    drawn = timed(
        "Draw 5,000 random glasses of five oxides",
        lambda: random_glasses(oxides[1:], oxides=5, count=5000, seed=0, atoms=2100),
    )
    timed("Round them to formula units", lambda: [formula_units(each, 2100) for each in drawn])

    amounts = np.random.default_rng(0).dirichlet([16, 1, 1, 1, 1], 82_251)
    trainers = {
        "GBM-LASSO": partial(fit_gbm_lasso, potential=campaign.potential, settings=ModelSettings()),
        "Gaussian process": fit_process,
    }
    for glasses in (labelled(each, oxides) for each in (reference[:50], reference, drawn)):
        for name, train in trainers.items():
            what, path = f"{name}, {len(glasses):,} glasses:", folder / "model.npz"
            timed(f"{what} train", partial(train, glasses)).save(path)
            model = load_model(path)
            timed(f"{what} first prediction", partial(model.predict, "SiO2"))
            predict = partial(model.predict_many, SCREENED, amounts)
            timed(f"{what} predict 82,251", partial(predict, with_std=False))
        timed(f"{what} the same with uncertainties", predict)
        timed(f"{what} suggest 20", partial(suggest, 20, model=path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
