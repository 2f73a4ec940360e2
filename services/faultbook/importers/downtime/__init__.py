"""Outage tables: from a maintenance system's export to outages."""
