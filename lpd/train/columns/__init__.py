"""Trains `columns` models: concurrent columns and Haar-AdaBoost."""
