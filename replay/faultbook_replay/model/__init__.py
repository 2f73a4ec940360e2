"""The Bayes network that sessions build, as a fold of events."""
