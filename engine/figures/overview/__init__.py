"""Figures and tables that describe a graph before any model looks at it."""
