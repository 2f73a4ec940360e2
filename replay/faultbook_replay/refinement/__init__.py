"""Proposals to adapt a model to its cases, and their review."""
