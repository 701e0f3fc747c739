"""Trains the reader, which turns a located plate into text."""
