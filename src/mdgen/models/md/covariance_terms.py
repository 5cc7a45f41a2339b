"""Which features of a glass each term of the model ``md``'s covariance function uses."""

from mdgen.learn.gaussian_process.covariance_function import CovarianceTerm
from mdgen.models.md.features import ProcessFeatures

_DRIFTING_WITH = ("modifiers", "aluminium", "boron", "higher valent")


def covariance_terms(features: ProcessFeatures) -> list[CovarianceTerm]:
    """The three terms of the covariance function.

    The first is a linear law. The second lets its slopes drift as the network changes. The third
    is a smooth function of the network, for whatever remains.
    """
    shares, network = features.shares, list(features.network.values())
    drifting = [[features.network[name]] for name in _DRIFTING_WITH]
    return [
        CovarianceTerm(linear=[shares, network]),
        CovarianceTerm(linear=[shares, network], smooth=drifting),
        CovarianceTerm(smooth=[[column] for column in network]),
    ]
