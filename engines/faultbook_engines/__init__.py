"""The mathematics. Nothing here knows of events, files or the clock."""
