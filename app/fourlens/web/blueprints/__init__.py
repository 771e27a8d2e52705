"""One blueprint for each pipeline."""
