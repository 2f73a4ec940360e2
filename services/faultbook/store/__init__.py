"""What a store keeps beside its log, and the histories that are read from both."""
