"""The commands of a troubleshooting session, and the dialogue."""
