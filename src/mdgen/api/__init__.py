"""Thin public calls that join several packages."""
