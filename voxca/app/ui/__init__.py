"""Everything drawn with imgui: the panel, the dialogs, and what lies over the picture."""
