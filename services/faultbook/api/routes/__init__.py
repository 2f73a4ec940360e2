"""The routes of the API, one file for each part of the plant."""
