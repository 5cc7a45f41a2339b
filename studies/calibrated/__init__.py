"""The model ``calibrated`` against SciGlass, beside its baselines."""
