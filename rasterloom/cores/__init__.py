"""One module for each core, which ties its generator to its golden model and its host code."""
