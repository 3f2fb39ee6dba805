"""GL plumbing: ownership of objects, compiled programs, and passes over pixels."""
