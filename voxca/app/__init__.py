"""The window. Input becomes commands on a `Session`, which the panel in `ui` shows."""
