"""Counting rules in 2D and 3D: Conway's Life and its relatives."""
