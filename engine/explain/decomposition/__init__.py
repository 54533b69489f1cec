"""Methods that pass the output back through the layers, and lose none of it on the way."""
