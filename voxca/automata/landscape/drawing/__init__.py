"""What renderers and exporters see of a landscape."""
