"""Infrared glasses: refractive index and property classes, learned from SciGlass alone."""
