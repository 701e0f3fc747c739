"""Frames from files, cameras and pipes."""
