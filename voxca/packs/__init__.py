"""Makes every combination of some sources, seeds and dials, on every core or on a cluster."""
