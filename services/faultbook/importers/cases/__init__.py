"""Tables of past cases: work orders, or cases with a column for each finding."""
