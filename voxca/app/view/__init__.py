"""The picture in the window, its cameras, and thumbnails."""
