"""Incompressible flow between banks, seen from above."""
