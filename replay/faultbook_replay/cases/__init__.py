"""Past cases: what the tables say, what their words stand for, and what they teach."""
