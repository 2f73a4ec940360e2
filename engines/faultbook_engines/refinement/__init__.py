"""Adapting a model to the decisions that it got wrong, with the least change."""
