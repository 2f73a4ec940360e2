"""Devices as the log has them: their rule caches, their failures and replays of their diagnoses."""
