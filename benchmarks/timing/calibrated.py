"""Times the model ``calibrated`` and ``mdgen.calibrate``, in CPU seconds on one core.

The measurements are made up: the model's own values, 1.5% denser and 6% stiffer, with scatter.
"""

import resource
import time
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mdgen

OXIDES = ["SiO2", "Al2O3", "B2O3", "Na2O", "CaO", "MgO"]
RANDOM = np.random.default_rng(0)


def timed(label, call):
    start = time.process_time()
    result = call()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label:<28}{time.process_time() - start:8.3f} s, peak so far {peak_mb:.0f} MB")
    return result


def glasses(count):
    return 100 * RANDOM.dirichlet([40, 5, 3, 6, 4, 2], count)


def measurements(model, count):
    percent = glasses(count)
    found = model.predict_many(OXIDES, percent)
    return pd.DataFrame(percent, columns=OXIDES).assign(
        density_g_cm3=found["density_g_cm3"] * RANDOM.normal(1.015, 0.002, count),
        young_GPa=found["young_GPa"] * RANDOM.normal(1.06, 0.01, count),
        shear_GPa=found["shear_GPa"] * RANDOM.normal(1.06, 0.01, count),
    )


if __name__ == "__main__":
    calibrate = mdgen.calibrate
    import mdgen.models.calibrated.user_measurements  # so that the limit reaches SciPy too

    threadpool_limits(1)
    model = timed("load", partial(mdgen.load_model, "calibrated"))
    for label in ("first glass", "next glass"):
        timed(label, partial(model.predict, "70SiO2-20Na2O-10CaO"))
    timed("82,251 glasses", partial(model.predict_many, OXIDES, glasses(82_251)))
    for count in (3, 300, 30_000):
        result = timed(
            f"calibrate on {count:,} rows", partial(calibrate, measurements(model, count))
        )
        for when in ("before", "after"):
            print(f"  E {when}:", result.report["scores"]["young_GPa"][when])
