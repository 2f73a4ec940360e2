"""What can be said: events, and the model and device files."""
