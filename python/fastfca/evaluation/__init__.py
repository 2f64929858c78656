"""Splitting ratings and measuring recommenders on them."""
