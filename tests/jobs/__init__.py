"""Comparisons, journals and reports."""
