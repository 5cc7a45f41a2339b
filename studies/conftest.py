"""The studies are tested on the same small tables as the models that they compare."""

from tests.models.chalcogenides.conftest import few, measured
from tests.models.speciation.conftest import amounts_of, constants, made_up, short_search

__all__ = ["amounts_of", "constants", "few", "made_up", "measured", "short_search"]
