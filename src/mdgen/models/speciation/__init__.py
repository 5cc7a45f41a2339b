"""Structural units from composition: statistical mechanics, a network, and both together."""
