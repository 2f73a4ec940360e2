"""Troubleshooting on a two-layer network: independent causes above, noisy tests below."""
