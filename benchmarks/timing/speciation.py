"""CPU time of predicting structural units, for one glass and for many."""

import time

import numpy as np

from mdgen.models.speciation.model import load_speciation

model = load_speciation()
for glasses in (1, 1_000, 1_000_000):
    amounts = np.random.default_rng(0).dirichlet(np.ones(len(model.oxides)), glasses)
    model.predict_many(model.oxides, amounts[:1])
    start = time.process_time()
    model.predict_many(model.oxides, amounts)
    print(f"{glasses:>9,} glasses of ten oxides: {time.process_time() - start:.4f} s")
