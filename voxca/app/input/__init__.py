"""The desktop window, its events, and what each key and button does."""

import os

# moderngl finds a window's context through GLX, so under Wayland glfw must use XWayland.
os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "x11")
