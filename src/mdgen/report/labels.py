"""How properties and predictors are named for people."""

from mdgen.properties import PROPERTIES, SIMULATED

#: The name and unit of each property that a campaign's models learn.
PROPERTY_LABELS = {key: (PROPERTIES[key].label, PROPERTIES[key].unit.symbol) for key in SIMULATED}
PREDICTOR_LABELS = {
    "gaussian-process": "Gaussian process",
    "gbm-lasso": "GBM-LASSO",
    "quadratic-ridge": "Quadratic ridge",
    "ridge": "Ridge on mol%",
    "mean": "Training mean",
}


def counted(count: int, singular: str, plural: str) -> str:
    """``1 glass``, ``2 glasses``."""
    return f"{count} {singular if count == 1 else plural}"


def in_unit(name: str, value: float) -> str:
    """An error of the property `name`, with one decimal more than its values get."""
    return f"{value:.{PROPERTIES[name].decimals + 1}f}"
