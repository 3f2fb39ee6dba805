"""The sparse store under every paged world. docs/architecture.md draws it."""
