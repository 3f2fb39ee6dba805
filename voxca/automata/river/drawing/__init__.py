"""How a river looks. Nothing here affects the flow."""
