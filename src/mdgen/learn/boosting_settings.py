"""The settings of a campaign's models."""

from pydantic import Field

from mdgen.schema import Section


class ModelSettings(Section):
    """How GBM-LASSO is trained. Changing these repeats no MD."""

    learning_rate: float = Field(
        default=0.05, gt=0, le=1, description="Share of each weak learner that joins the model"
    )
    folds: int = Field(default=10, ge=2, le=100, description="Cross-validation folds")
    max_iterations: int = Field(default=1000, ge=1, le=10_000, description="Most boosting steps")
    penalty: float = Field(
        default=0.1,
        gt=0,
        lt=1,
        description="A weak learner's L1 penalty, as a share of the one that zeroes all its terms",
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="Seed of the split into folds")
