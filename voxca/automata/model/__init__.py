"""A still model with a palette of its own, such as a MagicaVoxel file."""
