"""Small demonstrations that no page has. Each works out its numbers and its picture."""
