"""Trains the `texture` method: SVMs on raw colour, after Kim, Jung and Kim."""
