"""Learning which alarms and tags tell causes apart."""
