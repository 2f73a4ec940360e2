"""Adapting a model to the cases that it got wrong, with the least change."""
