"""The process behind `faultbook serve`, which puts the API and the pages together."""
