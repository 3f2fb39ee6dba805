"""A world's surface as a mesh, and the formats that hold one."""
