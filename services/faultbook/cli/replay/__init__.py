"""The commands that ask questions of a history."""
