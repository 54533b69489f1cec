"""One file an architecture. Each declares an `Architecture`, which the registry finds."""
