"""Who changed what and why the advice was what it was, and the way back from a change."""
