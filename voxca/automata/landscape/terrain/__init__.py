"""The land as it opens: hills, streams, grass and props."""
