"""The models that learn from MD alone: the Gaussian process ``md``, and ``gbm-lasso``."""
