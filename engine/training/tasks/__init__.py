"""One file a task. Each declares a `Task`, which the registry finds."""
