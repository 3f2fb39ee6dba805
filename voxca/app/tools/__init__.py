"""What a click on the picture does."""
