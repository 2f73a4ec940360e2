"""Taking in what factory systems publish to Kafka."""
