"""What a machine's controller said at a stop, and which tests that answers."""
