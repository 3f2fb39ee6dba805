"""Saving, exporting and recording from the window."""
