"""A user's own PyG model, unmodified, behind the same interface as the built-in ones."""

OWN_MODEL = "own"
