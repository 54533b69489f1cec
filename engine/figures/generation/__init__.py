"""What the Generate page draws."""
