"""Devices as the log has them: rule caches, failures, and their diagnoses over again."""
