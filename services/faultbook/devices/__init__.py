"""Running the device solver for a store: always outside the lock, and once."""
