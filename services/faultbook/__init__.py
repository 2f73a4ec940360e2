"""Faultbook: a factory's memory of its breakdowns."""
