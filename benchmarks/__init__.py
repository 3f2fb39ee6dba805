"""Speed, measured on whatever devices are present: `python -m benchmarks`."""
