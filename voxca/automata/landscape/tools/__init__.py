"""The tools that a landscape adds to the sandbox's brushes."""
