"""Finds licence plates in pictures."""

from .errors import Error

__all__ = ["Error"]
