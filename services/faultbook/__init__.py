"""Faultbook: a factory's memory of its breakdowns."""

from faultbook.book import Faultbook
from faultbook_schemas.refusal import Refusal

__all__ = ["Faultbook", "Refusal"]
