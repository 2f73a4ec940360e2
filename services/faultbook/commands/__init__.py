"""Requests, each a pure function from a history to the events that it should gain."""
