"""The commands that set up and diagnose devices."""
