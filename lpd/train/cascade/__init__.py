"""Trains the default model: ferns, then the scout and the judge, then their SVMs."""
