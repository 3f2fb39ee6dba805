"""The material sandbox: powders, liquids, gases and fire, flat or with depth."""
