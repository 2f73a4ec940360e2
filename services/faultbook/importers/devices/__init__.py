"""Readers for devices and their readings."""
