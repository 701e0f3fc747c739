"""Trains models: `python -m lpd.train`. The runtime never imports this package."""
