"""What a real explanation has to beat."""
