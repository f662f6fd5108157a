"""One generator for each core."""
