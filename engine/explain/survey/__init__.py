"""Explanations of many predictions, taken together."""
