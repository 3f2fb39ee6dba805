"""Growth on the `cpu` back end."""
