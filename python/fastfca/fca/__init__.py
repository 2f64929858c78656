"""Formal concept analysis and interval pattern structures."""
