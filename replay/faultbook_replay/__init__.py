"""What follows from events. This package takes events in and never writes one."""
