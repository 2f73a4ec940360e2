"""The pages about the whole store: importing, exporting, the log, accounts and the API."""
