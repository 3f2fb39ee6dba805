"""The open world, its undo history, and the jobs that step and edit it."""
