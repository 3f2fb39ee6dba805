"""The host's copy of a landscape's matter, and what can be read from it."""
