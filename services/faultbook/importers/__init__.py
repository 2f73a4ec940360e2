"""Readers for the files that a plant brings."""
