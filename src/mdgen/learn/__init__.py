"""Estimators and statistics that know nothing of glass."""
