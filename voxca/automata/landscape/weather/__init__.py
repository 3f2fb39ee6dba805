"""Rain and lightning."""
