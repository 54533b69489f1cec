"""Methods that explain a class by making a graph for it."""
