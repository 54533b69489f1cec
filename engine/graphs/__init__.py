"""The graph record, and everything that makes one. Nothing here imports torch at load time."""
