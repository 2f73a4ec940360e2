"""The shipped parts, and running the device solver for a store: outside the lock, and once."""
