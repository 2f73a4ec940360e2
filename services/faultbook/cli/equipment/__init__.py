"""The commands for equipment types, their machines and their outages."""
