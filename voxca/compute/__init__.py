"""The back ends: buffers, volumes, compiling and dispatch. They know nothing of any rule."""
