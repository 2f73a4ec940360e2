"""Adds the pages to the service."""

from fastapi import FastAPI


def install(app: FastAPI) -> None:
    """Add the pages' routes and their static files."""
