"""The desktop window, its events, and what each key and button does."""
