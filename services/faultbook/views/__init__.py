"""Every read-only answer, written once for the terminal, the API, the desk and the report."""
