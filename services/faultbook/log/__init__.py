"""The append-only log: one contract, on SQLite or on Kafka."""
