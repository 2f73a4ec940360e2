"""FMEA and troubleshooting tables: from a sheet to a model file."""
