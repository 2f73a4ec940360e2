"""Everything that a log can hold. `catalog` lists it; `envelope` says how it is stored."""
