"""Who the actors in the log are, and their accounts. Both are kept outside the log."""
