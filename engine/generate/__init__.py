"""Models that learn a collection of graphs and make new ones, and how well they do."""
