"""Gaussian process regression: its covariance function, its fit and its predictions."""
