"""One file a page. Each has a `render` function that lays out widgets and calls the engine."""
