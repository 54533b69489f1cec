"""Explanations as scenes, animations, charts, tables and a report."""
