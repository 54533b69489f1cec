"""Exports that read back the same."""

from engine.graphs.writers.formats import Export, Format, export_graph, obstacle
from engine.graphs.writers.spreadsheet import csv_bytes

__all__ = ["Export", "Format", "csv_bytes", "export_graph", "obstacle"]
