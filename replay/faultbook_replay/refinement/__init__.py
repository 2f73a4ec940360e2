"""Proposals to adapt a model to technicians' decisions, and their review."""
