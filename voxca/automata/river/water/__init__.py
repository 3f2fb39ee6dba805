"""The moving water: its fields on a back end, and how they step."""
