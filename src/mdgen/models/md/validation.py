"""Scores models, with simple baselines beside them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.learn.baselines import baselines
from mdgen.learn.statistics import Z_90, bootstrap_interval, rms
from mdgen.models.base_model import Model, SimulationModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.properties import SIMULATED

WITHIN_PERCENT = (5, 10, 20, 30)


@dataclass(frozen=True, eq=False)
class ComparedPredictions:
    """Glasses, and what each predictor makes of them: shape (glasses, 3) by its name.

    `stds` has the standard deviation of one run, for the predictors that give one.
    """

    glasses: SimulatedGlasses
    by_predictor: dict[str, Floats]
    stds: dict[str, Floats]

    @property
    def oxide_counts(self) -> np.ndarray:
        """The number of oxides in each glass."""
        return np.array([len(glass) for glass in self.glasses.compositions])


def scores(simulated: Floats, predicted: Floats) -> dict[str, float]:
    """RMSE, and the shares (0 to 1) with |predicted - simulated| / simulated within each bound."""
    misses = np.abs(predicted - simulated)
    return {"rmse": float(rms(misses))} | {
        f"within_{percent}_percent": float(np.mean(100 * misses <= percent * np.abs(simulated)))
        for percent in WITHIN_PERCENT
    }


def rmse(model: Model, glasses: SimulatedGlasses) -> Floats:
    """Against MD, for each of `SIMULATED`."""
    columns = model.predict_many(glasses.oxides, glasses.fractions(glasses.oxides), with_std=False)
    return rms(np.column_stack([columns[name] for name in SIMULATED]) - glasses.values)


def coverage(glasses: SimulatedGlasses, predicted: Floats, stds: Floats) -> Floats:
    """For each property, the share of single runs that lie in their glass's 90% interval."""
    each = zip(glasses.runs, predicted, stds, strict=True)
    return np.concatenate([np.abs(runs - mean) <= Z_90 * std for runs, mean, std in each]).mean(0)


def sampling_intervals(glasses: SimulatedGlasses, predicted: Floats) -> tuple[Floats, Floats]:
    """The 95% intervals of the RMSE and of the label noise, each of shape (2, 3).

    They are percentiles of a seeded bootstrap over the glasses, which must all have replicas.
    """
    interval = partial(bootstrap_interval, count=len(glasses), percent=95, resamples=1000)
    misses = predicted - glasses.values
    return (
        interval(lambda rows: rms(misses[rows])),
        interval(lambda rows: glasses.take(rows).label_noise()),
    )


def predictions(
    models: Mapping[str, SimulationModel], glasses: SimulatedGlasses
) -> ComparedPredictions:
    """What `models` make of `glasses`, and the baselines fitted to the glasses that they saw."""
    first = next(iter(models.values()))
    fractions, values, stds = glasses.fractions(first.oxides), {}, {}
    for name, model in models.items():
        columns = model.predict_many(first.oxides, fractions)
        values[name] = np.column_stack([columns[each] for each in SIMULATED])
        spread = np.column_stack([columns[f"{each}_std"] for each in SIMULATED])
        if np.isfinite(spread).all():
            stds[name] = spread
    for name, baseline in baselines(first.training_fractions, first.training_values).items():
        values[name] = baseline(fractions)
    return ComparedPredictions(glasses, values, stds)


def compare(
    models: Mapping[str, SimulationModel], candidates: SimulatedGlasses
) -> tuple[dict[str, ComparedPredictions], dict[str, str]]:
    """Predict the training glasses that `models` share, and the `candidates` that are a fair test.

    Returns
    -------
    splits
        ``training``, and ``validation`` if any candidate is left.
    left_out
        Why, by label: the model was trained on that glass, or never saw one of its oxides.
    """
    model = next(iter(models.values()))
    training = SimulatedGlasses.from_runs(
        model.oxides, model.training_fractions, model.training_values
    )
    reasons = []
    for glass, row in zip(candidates.compositions, candidates.fractions(model.oxides), strict=True):
        if unknown := [oxide for oxide in glass if oxide not in model.oxides]:
            reasons.append(f"no training glass has {', '.join(unknown)}")
        elif np.abs(model.training_fractions - row).max(axis=1).min() < 1e-9:
            reasons.append("it is also a training glass")
        else:
            reasons.append("")
    validation = candidates.where([not reason for reason in reasons])
    splits = {
        split: predictions(models, glasses)
        for split, glasses in (("training", training), ("validation", validation))
        if len(glasses)
    }
    labelled = zip(candidates.compositions, reasons, strict=True)
    return splits, {glass.label: reason for glass, reason in labelled if reason}


def summary(predicted: ComparedPredictions) -> dict[str, Any]:
    """`scores` and `coverage` by property and predictor: overall, and by number of oxides."""
    counts = predicted.oxide_counts

    def scored(rows: np.ndarray) -> dict[str, Any]:
        glasses = predicted.glasses.where(rows)
        noise = glasses.label_noise()
        result: dict[str, Any] = {
            "glasses": len(glasses),
            "label_noise": None if noise is None else _by_property(noise),
        }
        for column, name in enumerate(SIMULATED):
            result[name] = {
                predictor: scores(glasses.values[:, column], values[rows, column])
                for predictor, values in predicted.by_predictor.items()
            }
        for predictor, stds in predicted.stds.items():
            shares = coverage(glasses, predicted.by_predictor[predictor][rows], stds[rows])
            for name, share in _by_property(shares).items():
                result[name][predictor]["coverage_90"] = share
        return result

    return {
        "overall": scored(counts > 0),
        "by_oxides": {str(count): scored(counts == count) for count in np.unique(counts)},
    }


def glass_by_glass(predicted: ComparedPredictions) -> list[dict[str, Any]]:
    """Each glass with its simulated and predicted properties."""
    sources = {"md": predicted.glasses.values, **predicted.by_predictor}
    sources |= {f"{predictor}_std": stds for predictor, stds in predicted.stds.items()}
    return [
        {"composition": glass.label}
        | {
            name: {source: float(values[row, column]) for source, values in sources.items()}
            for column, name in enumerate(SIMULATED)
        }
        for row, glass in enumerate(predicted.glasses.compositions)
    ]


def _by_property(values: Floats) -> dict[str, float]:
    return dict(zip(SIMULATED, values.tolist(), strict=True))
