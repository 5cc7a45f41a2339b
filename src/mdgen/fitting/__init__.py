"""Fits a potential to measured glasses, by quenching many with slightly varied parameters."""
