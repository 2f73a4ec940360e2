"""The commands that run a store: its service, feeds, people and backups."""
