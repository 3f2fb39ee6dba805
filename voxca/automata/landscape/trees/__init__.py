"""A landscape's trees, from their seeds to their rotting."""
