"""Bayesian networks in the formats of other tools, to and from a model file."""
