"""The refractive index of chalcogenide glasses, after Molecules 30, 1745 (2025)."""
