"""A world as shaders read it: its volumes, its palette and its brickmap."""
