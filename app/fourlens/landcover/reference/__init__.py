"""A random sample of a map, its reference labels, and the areas and accuracies that follow."""
