"""A module for each renderer. `base` says what one implements."""
