"""Methods that read importance from gradients."""
