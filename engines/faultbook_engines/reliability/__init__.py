"""Reliability: from downs and ups to failures, hours, availability and the worth of a trial."""
