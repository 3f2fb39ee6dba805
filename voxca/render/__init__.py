"""Draws what a world shows. `stage` is the way in; nothing here knows a rule."""
