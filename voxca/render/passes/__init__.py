"""The steps that every picture goes through, whichever renderer draws it."""
