"""A simulated plant, run through the real commands. Nothing in it was measured anywhere."""
