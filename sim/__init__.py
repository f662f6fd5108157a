"""Shows that a core is right: golden models, the bench, the runner, files and metrics."""
